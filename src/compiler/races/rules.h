// How uninitialised bits pass through an instruction that does not touch memory.
//
// A value's *shadow* is computed beside it, as in MemorySanitizer. Where a rule cannot be exact it
// spoils the lane, except that it never blames a side, a lane or a bit that was not chosen.
#pragma once

#include "compiler/ir/ir.h"

// All NULL for a value that is surely initialised.
typedef struct shadow {
    LLVMValueRef bits;   // integers in the value's shape, with a one for each unset bit
    LLVMValueRef origin; // a weft_origin
    bool is_computed;    // the origin is yet to get WEFT_ORIGIN_COMPUTED
} shadow;

LLVMTypeRef shadow_type(const ir_unit *ir, LLVMTypeRef type);
shadow shadow_of_constant(const ir_unit *ir, LLVMValueRef constant);

// These foretell which lanes may be unset at all, as a bit for each. What is no vector of up to 64
// has all bits or none. What is no constant counts as one that is set.
uint64_t shadow_all_lanes(LLVMValueRef value);
uint64_t shadow_lanes_of_constant(const ir_unit *ir, LLVMValueRef constant);
uint64_t shadow_lanes_of_result(LLVMValueRef instruction, const uint64_t *inputs);

// These build at the builder's position.

// The shadow of a value of this type that is wholly unset, unless `origin` is zero.
shadow shadow_spoiled(ir_unit *ir, LLVMTypeRef type, LLVMValueRef origin);
// The shadow with these bits, for which `origin` is right unless they are all zero.
shadow shadow_from_bits(ir_unit *ir, LLVMValueRef bits, LLVMValueRef origin);
// The same shadow with no NULL in it, and with its origin complete.
shadow shadow_settled(ir_unit *ir, LLVMTypeRef type, shadow value);
// The shadow of a result of this type that depends on every bit of its lane in each input.
shadow shadow_mixed(ir_unit *ir, LLVMTypeRef type, const shadow *inputs, unsigned count);
// The origin if every bit of a scalar or a vector is unset, or else zero.
LLVMValueRef shadow_origin_if_all(ir_unit *ir, shadow value);
// `inputs` has a shadow for each of the instruction's. It is no phi.
shadow shadow_of_result(ir_unit *ir, LLVMValueRef instruction, const shadow *inputs);
