// Bounds, computed before a loop, on the values that an integer takes within it.
#pragma once

#include "compiler/ir/affine.h"

// The values from `form + below` up to `width` more, modulo the size of their type.
typedef struct sweep {
    affine form;        // what is the same in all iterations
    LLVMValueRef below; // of the value's type
    LLVMValueRef width; // of 64 bits; all ones if there turns out to be no bound
} sweep;

typedef struct sweeper {
    ir_unit *ir;
    const cfg *graph;
    affine_analysis *forms;
    const cfg_loop *loop;
    map ranges; // by atom
} sweeper;

bool sweep_is_invariant(const sweeper *state, LLVMValueRef value);

// Builds code at the builder's position, in the loop's preheader. `value` has 32 or 64 bits.
// Returns false if nothing is known, and may then leave dead code.
bool sweep_of(sweeper *state, LLVMValueRef value, sweep *result);
