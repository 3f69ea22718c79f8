// What LLVM does badly with vectors of a fixed length on SVE moves to scalable types here, whose
// length is known to be the same. These passes run last, so no other has to know of such types.
#pragma once

#include "compiler/ir/ir.h"

// With 128 bits, LLVM gives fixed vectors to NEON, and so makes a branch for each lane of a gather,
// a scatter and most masked accesses.
void scalable_accesses_make(ir_unit *ir);
// With more, it takes all but a few shuffles of two registers through memory, lane by lane.
void scalable_shuffles_make(ir_unit *ir);

// Between the two types of a vector of integers that fills one register.
LLVMValueRef scalable_from_fixed(ir_unit *ir, LLVMValueRef vector);
LLVMValueRef scalable_to_fixed(ir_unit *ir, LLVMValueRef vector);
// Converts between vectors of integers and of whatever else is as wide.
LLVMValueRef scalable_reinterpret(const ir_unit *ir, LLVMValueRef vector, LLVMTypeRef element);
