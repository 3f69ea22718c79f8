// The atomic operations whose operands may be combined first, in any order.
#pragma once

#include "compiler/ir/ir.h"

typedef struct reduction {
    LLVMAtomicRMWBinOp merge; // how two partial results combine: subtractions add up
    const char *across_lanes; // the intrinsic that does that to a vector
    bool neutral_ones;        // the neutral value is all ones rather than all zeros,
    bool neutral_flips_sign;  // with the top bit inverted
} reduction;

// For an atomicrmw; NULL if its operation is not one of them.
const reduction *reduction_of(LLVMValueRef update);
LLVMValueRef reduction_neutral(const reduction *operation, LLVMTypeRef integer);
