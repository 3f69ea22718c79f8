// Copies a loop into a function of its own, where it can be analysed and rewritten while the
// original stays as it is.
#pragma once

#include "compiler/loops/control.h"

typedef struct outline {
    // Takes the inputs, then an address for each phi of the loop's exit. It returns whether it did
    // the loop's work. Its vector types are split into scalars.
    LLVMValueRef function;
    const loop_control *control; // of its loop; NULL if that was optimised away
    ir_values inputs;
    LLVMValueRef entrance; // the branch into the original
    LLVMBasicBlockRef exit;
} outline;

outline outline_loop(ir_unit *ir, const loop_control *original);

// The parameter that stands for a value from before the loop; NULL if it is no input.
LLVMValueRef outline_parameter(const outline *copy, LLVMValueRef original);

// Calls the function in place of the original, which runs only if that declines. Of several loops
// in one function, those with later headers must come first.
void outline_substitute(ir_unit *ir, const outline *copy);

// What the loop uses from outside, but for constants.
ir_values outline_inputs(arena *memory, const loop_control *control);
