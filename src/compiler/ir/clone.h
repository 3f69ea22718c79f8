// Copies a loop within its function, so that a test can choose between two versions.
#pragma once

#include "compiler/ir/cfg.h"

typedef struct loop_clone {
    LLVMBasicBlockRef preheader; // nothing leads to it yet
    map twins;
} loop_clone;

// The builder must be in the function. The copy jumps to the loop's own exits, whose phis lack
// those ways until clone_join_exits adds them.
loop_clone clone_loop(ir_unit *ir, const cfg *graph, const cfg_loop *loop);
void clone_join_exits(const loop_clone *copy, const cfg_loop *loop);

// What lies outside the loop is its own copy.
LLVMValueRef clone_value(const loop_clone *copy, LLVMValueRef original);
LLVMBasicBlockRef clone_block(const loop_clone *copy, LLVMBasicBlockRef original);
