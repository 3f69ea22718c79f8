// Affine analysis: every index and address as a function of the ids and of the enclosing loops.
//
// A value's *form* is a sum of terms, each a constant times a product of *atoms*. An atom is a
// parameter, a loop's iteration number, or a value that the analysis cannot see into; it stands for
// its sign extension. `a[y * n + x + 2 * j]` is thus the object `a` plus 4*n*y + 4*x + 8*j, however
// the kernel spells it: with pointers or indices, counting up or down, signed or unsigned. Its
// stride along y, or in the loop over j, is a form too, and may be symbolic.
//
// Forms are found on demand. The function must not change meanwhile, other than by gaining code.
#pragma once

#include "compiler/ir/cfg.h"

enum {
    AFFINE_MAX_DEGREE = 4
};

typedef struct affine_term {
    int64_t factor;
    unsigned degree;
    const struct affine_atom *atoms[AFFINE_MAX_DEGREE]; // in the order of their numbers
} affine_term;

typedef struct affine_atom {
    LLVMValueRef value;   // NULL for an iteration number
    const cfg_loop *loop; // the innermost in which it changes, if any
    unsigned number;
} affine_atom;

// It equals its value modulo 2^bits of the value's type.
typedef struct affine {
    const affine_atom *object; // of a pointer: what the rest is a byte offset from
    int64_t constant;
    unsigned count;
    const affine_term *terms; // none is zero, and equal forms list them in the same order
    bool exact;               // it also equals the value's sign extension, unless that is poison
} affine;

typedef struct affine_analysis affine_analysis;

// With `low_words`, forms hold only modulo 2^32, which lets them see through the extension of
// indices that may wrap. That tells addresses apart within an object of under 2 GiB.
affine_analysis *affine_analyse(const ir_unit *ir, const cfg *graph, bool low_words);

// `value` is an integer or a pointer.
affine affine_of(affine_analysis *analysis, LLVMValueRef value);

// Makes the analysis take `value` to equal `same`, from now on.
void affine_assume_equal(affine_analysis *analysis, LLVMValueRef value, LLVMValueRef same);

// a + factor * b. Objects are left out.
affine affine_add(const affine_analysis *analysis, affine a, affine b, int64_t factor);
// False if the product has too many terms.
bool affine_multiply(const affine_analysis *analysis, affine a, affine b, affine *result);
// False unless the positive divisor divides every term.
bool affine_divide(const affine_analysis *analysis, affine form, int64_t divisor, affine *result);
// Whether two forms of one object are a constant apart; if so, stores a - b.
bool affine_distance(affine a, affine b, int64_t *distance);

static inline bool affine_is_constant(affine form)
{
    return !form.count && !form.object;
}

// By how much the form grows when a parameter grows by one, as far as it names that parameter:
// other atoms may hide more. False if that depends on the parameter itself.
bool affine_stride(const affine_analysis *analysis, affine form, LLVMValueRef parameter,
                   affine *stride);
// By how much it grows in each iteration. False unless that is the same in all of them.
bool affine_step(const affine_analysis *analysis, affine form, const cfg_loop *loop, affine *step);

// For a form that grows by one in each iteration of a loop: its value in the first, and how many
// iterations there are at most, if that is more than one. False unless the loop's latch tells.
bool affine_run(affine_analysis *analysis, affine form, affine *first, affine *length);

// Builds the form's value as an integer of `type`. `value_of` gives the value to use for each
// atom, and is passed the loop's header for an iteration number. If it is NULL, each atom's own
// value is used, and the form must have no iteration number.
LLVMValueRef affine_build(ir_unit *ir, affine form, LLVMTypeRef type,
                          LLVMValueRef (*value_of)(void *data, LLVMValueRef atom), void *data);
