// Makes vector code that can stop at each COLLECTIVE_REPEAT, and go on from there later.
#pragma once

#include "compiler/ir/ir.h"

typedef struct coroutine {
    LLVMValueRef start;  // runs up to the first stop
    LLVMValueRef resume; // given the frame, runs up to the next
    uint64_t frame_bytes, frame_alignment;
} coroutine;

// The function returns nothing, and its last parameter points to memory for the frame. No other
// function of the module may be half built.
coroutine coroutine_from(ir_unit *ir, LLVMValueRef function);

// Builds the test of whether a coroutine that was started has yet to return.
LLVMValueRef coroutine_is_stopped(ir_unit *ir, LLVMValueRef frame);
