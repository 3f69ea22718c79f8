// Guards: comparisons of the ids with something that is fixed during a region, as in `if (i < n)`
// or `max(x - 1, 0)`. Each goes one way for a run of items, so it can become a loop bound.
#pragma once

#include "compiler/group/regions.h"
#include "compiler/ir/affine.h"

typedef struct guard {
    LLVMValueRef test;    // an icmp, or a minimum or maximum
    LLVMValueRef assumed; // its result wherever `moving holds limit`
    LLVMTypeRef type;     // of those two
    affine moving, limit;
    affine strides[3]; // of `moving`
    LLVMIntPredicate holds;
    unsigned dimension; // whose range it narrows: that of its greatest stride
    bool necessary;     // where it fails, the item does nothing
    bool is_fixed;      // `test` is any condition that all items share, and has no forms
} guard;

typedef VECTOR(guard) guard_list;

// A necessary test such as `lid % (2 * gap) == 0`, which becomes the step of a loop over items.
typedef struct periodic_guard {
    LLVMValueRef test;      // NULL if the region has none
    LLVMValueRef remainder; // the urem, srem or `and` that it compares
    LLVMValueRef divisor;   // or the mask
    LLVMValueRef wanted;    // what it is compared with
    affine moving;          // the dividend: an id, plus a constant that is not negative
    unsigned dimension;
} periodic_guard;

// The local ids first, first + step, ... below `end` of one dimension, as 32-bit values.
typedef struct id_range {
    LLVMValueRef first, end;
    LLVMValueRef step; // NULL for one
} id_range;

// `graph` is that of a region's function. Leaves out guards that would narrow an earlier dimension.
guard_list guards_find(const ir_unit *ir, const cfg *graph, unsigned first_dimension,
                       periodic_guard *periodic);

// Whether only one item along the dimension can pass the guard.
bool guard_admits_one_item(const guard *rule, unsigned dimension);

// Returns a copy of the function for the items at which every guard holds.
LLVMValueRef guards_assume(ir_unit *ir, LLVMValueRef function, const guard_list *guards);
// Likewise for the items that guards_step_through visits.
LLVMValueRef guards_assume_period(ir_unit *ir, LLVMValueRef function, const periodic_guard *rule);

// Builds code that narrows `interior` to items at which every guard holds, and `active` to those
// that may do anything. Both start as the whole group. `arguments` are the region's, for the
// group's first item. Defined in bounds.c, like the next.
void guards_narrow(ir_unit *ir, const guard_list *guards, const LLVMValueRef *arguments,
                   const LLVMValueRef extent[3], id_range interior[3], id_range active[3]);
void guards_step_through(ir_unit *ir, const periodic_guard *rule, const LLVMValueRef *arguments,
                         id_range *active);
