// Guards: comparisons of an id with something that is fixed during a region, as in `if (i < n)`
// or `max(x - 1, 0)`. Each goes one way for a run of items, so it can become a loop bound.
#pragma once

#include "compiler/group/regions.h"

typedef struct guard {
    LLVMValueRef test;    // an icmp, or a minimum or maximum
    LLVMValueRef assumed; // its result wherever `moving holds limit`
    LLVMValueRef moving, limit;
    LLVMIntPredicate holds;
    unsigned dimension;
    int64_t step;   // of `moving`, from one item to the next
    bool necessary; // where it fails, the item does nothing
} guard;

typedef VECTOR(guard) guard_list;

// The local ids [first, end) of one dimension, as 32-bit values.
typedef struct id_range {
    LLVMValueRef first, end;
} id_range;

// `graph` is that of a region's function.
guard_list guards_find(const ir_unit *ir, const cfg *graph);

// Returns a copy of the function for the items at which every guard holds.
LLVMValueRef guards_assume(ir_unit *ir, LLVMValueRef function, const guard_list *guards);

// Builds code that narrows `interior` to items at which every guard holds, and `active` to those
// that may do anything. Both start as the whole group. `arguments` are the function's, for the
// group's first item. Defined in bounds.c.
void guards_narrow(ir_unit *ir, LLVMValueRef function, const guard_list *guards,
                   const LLVMValueRef *arguments, id_range interior[3], id_range active[3]);
