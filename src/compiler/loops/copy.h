// Copies one iteration of a loop, or a slice of it. Phis become variables, for mem2reg to remove.
#pragma once

#include "compiler/loops/control.h"

// Some of an iteration's instructions, with the branches that they depend on.
typedef struct slice {
    map kept;
    const cfg_block **jumps; // by block index: where to go in place of a branch that is not kept
} slice;

typedef struct copier {
    ir_unit *ir;
    const loop_control *control;
    const slice *part; // NULL for all of the iteration
    map values;        // original -> copy
    // Instruction or block -> a variable that is to get its value, or all ones when it is entered.
    map watched;
    map promoted; // load or store -> the variable that it is to use in place of memory
    // Builds, at the builder's position, an operand that has no copy. If NULL, it is used as it is.
    LLVMValueRef (*import)(struct copier *copy, LLVMValueRef original);
    const void *data;
} copier;

void copy_define(copier *copy, LLVMValueRef original, LLVMValueRef value);
LLVMValueRef copy_value(copier *copy, LLVMValueRef original);
// Builds the instruction on the copies of its operands, without defining it.
LLVMValueRef copy_instruction(copier *copy, LLVMValueRef instruction);

// Goes on from the builder's position, and leaves it at the open end of the latch. The header's
// phis must be defined, or be imported. The copy takes no way out of the loop.
void copy_iteration(copier *copy);
