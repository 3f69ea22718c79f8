// Dependences through memory between the instructions of a loop.
//
// Iterations change their order only within a strip, so those that are further apart may depend on
// each other freely. Addresses are compared modulo 2^32: what differs there differs in full.
#pragma once

#include "compiler/ir/affine.h"
#include "compiler/loops/control.h"

enum {
    STRIP_LENGTH = 64,
    MAX_TESTED_STEP = 1 << 24, // bytes: a strip of these stays far below 2^32
};

// An access at top + step * iteration + pitch * an inner loop's iteration. These forms are exact.
typedef struct table_column {
    affine top, pitch;
    int64_t step;
} table_column;

typedef struct loop_access {
    LLVMValueRef instruction;
    bool writes;    // or must keep its place as a write does
    bool is_affine; // it touches `size` bytes at first + step * iteration
    affine first, step;
    int64_t size;
    const table_column *column; // NULL unless each iteration keeps to one
} loop_access;

typedef enum dependence_kind {
    DEPENDENCE_NONE,
    DEPENDENCE_FORWARD, // kept if they stay in their order, however many lanes run together
    DEPENDENCE_UNLESS_LONG_STEP,  // within an iteration only, if a test finds the step long enough
    DEPENDENCE_UNLESS_LONG_PITCH, // likewise, if a strip's columns fit in one row
    DEPENDENCE_UNLESS_APART,      // none, if a test finds that their ranges do not meet
    DEPENDENCE_CARRIED,           // from one iteration to another, for all that is known
} dependence_kind;

typedef struct dependence {
    const loop_access *earlier, *later; // in the order of the blocks; they may be the same
    dependence_kind kind;
} dependence;

typedef struct dependences {
    VECTOR(loop_access) accesses;
    VECTOR(dependence) pairs;
} dependences;

// False if there are too many accesses to compare.
bool dependences_find(const ir_unit *ir, const loop_control *control, uint64_t most_trips,
                      dependences *found);

bool accesses_move_in_step(const loop_access *a, const loop_access *b);

static inline bool dependence_has_test(const dependence *pair)
{
    return pair->kind == DEPENDENCE_UNLESS_LONG_STEP ||
           pair->kind == DEPENDENCE_UNLESS_LONG_PITCH || pair->kind == DEPENDENCE_UNLESS_APART;
}

// Builds that test, before the loop. `trips` has 64 bits. Defined in dependence_tests.c.
LLVMValueRef dependence_build_test(ir_unit *ir, const dependence *pair, LLVMValueRef trips);
