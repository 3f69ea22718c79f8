// Copies a loop into a function of its own, where it can be analysed and rewritten while the
// original stays as it is.
#pragma once

#include "compiler/loops/control.h"

typedef struct outline {
    // Takes the inputs, then an address for each result. It returns whether it did the loop's work.
    // Its vector types are split into scalars.
    LLVMValueRef function;
    const loop_control *control; // of its loop; NULL if that was optimised away
    ir_values inputs;
    LLVMValueRef entrance;      // the branch into the original
    LLVMValueRef repeats;       // see below
    LLVMBasicBlockRef receiver; // whose phis the results are for
} outline;

// If the loop ends at its latch, the copy does all of it, and `repeats` must be NULL. Else that is
// how often the loop goes back to its header: the copy does those whole iterations, and leaves the
// original to find its way out in the last.
outline outline_loop(ir_unit *ir, const loop_control *original, LLVMValueRef repeats);

// The parameter that stands for a value from before the loop; NULL if it is no input.
LLVMValueRef outline_parameter(const outline *copy, LLVMValueRef original);

// Calls the function before the original, which does whatever that leaves. Of several loops
// in one function, those with later headers must come first.
void outline_substitute(ir_unit *ir, const outline *copy);

// What the loop uses from outside, but for constants.
ir_values outline_inputs(arena *memory, const loop_control *control);
