// The parts of LLVM that its C API cannot reach. Each function forwards to one LLVM utility.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Whether the instruction may run where the program would not have run it.
bool bridge_is_speculatable(LLVMValueRef instruction);
bool bridge_has_effects(LLVMValueRef instruction);
bool bridge_reads_memory(LLVMValueRef instruction);

// How many of an integer's lowest bits are sure to be zero.
unsigned bridge_trailing_zeros(LLVMValueRef value);
// The bits of an integer of up to 64 that are not sure to be zero.
uint64_t bridge_possible_bits(LLVMValueRef value);
// Whether an integer is sure to lie in [0, 2^31).
bool bridge_fits_31_bits(LLVMValueRef value);
// How many of an integer's highest bits are known to be equal: one at least.
unsigned bridge_sign_bits(LLVMValueRef value);

// The constant that an instruction on constants comes to, or else the value itself.
LLVMValueRef bridge_fold(LLVMValueRef value);

// Flags are no-wrap, exact, inbounds, fast-math and the like.
void bridge_copy_flags(LLVMValueRef to, LLVMValueRef from);
void bridge_drop_poison_flags(LLVMValueRef instruction);
// LLVMSetFastMathFlags can only add to them.
void bridge_drop_fast_math_flags(LLVMValueRef instruction);

// Returns the vector form of a call's intrinsic, or NULL if it does not work lane by lane.
LLVMValueRef bridge_widen_intrinsic(LLVMValueRef call, unsigned width);
bool bridge_intrinsic_widens(LLVMValueRef call);
bool bridge_operand_stays_scalar(LLVMValueRef call, unsigned index);

// Moves the instruction and all after it into a new block, which the old one then jumps to.
LLVMBasicBlockRef bridge_split_block(LLVMValueRef instruction);
LLVMValueRef bridge_clone_function(LLVMValueRef function);
// Turns the constant expressions that use a global into instructions.
void bridge_expand_constant_users(LLVMValueRef global);
// Of one of LLVM's unsigned options. A plain value would not last, since lld resets all options.
void bridge_set_default(const char *option, unsigned value);
// Keeps LLVM's loop vectoriser from making scalable vectors in the function's loops.
void bridge_keep_vectors_fixed(LLVMValueRef function);
// Replaces an atomicrmw or cmpxchg by a plain load and store.
void bridge_unlock_atomic(LLVMValueRef instruction);

#ifdef __cplusplus
}
#endif
