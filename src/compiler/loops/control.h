// Post-dominators and control dependence within one iteration of a loop.
#pragma once

#include "compiler/ir/cfg.h"

typedef struct loop_control {
    const cfg *graph;
    const cfg_loop *loop;
    cfg_block *preheader, *latch;
    cfg_blocks blocks;           // in order
    bool ends_at_latch;          // that is the only way out. Only then does the rest exist.
    cfg_block **post_dominators; // by block index: the immediate one, and NULL for the latch
    cfg_blocks *controllers;     // by block index: those whose branches decide whether it runs
} loop_control;

const loop_control *control_analyse(arena *memory, const cfg *graph, const cfg_loop *loop);

// Whether `value` is an instruction of the loop, and whether it is a phi of the header.
bool control_defines(const loop_control *control, LLVMValueRef value);
bool control_is_carried(const loop_control *control, LLVMValueRef value);

// A header's phi in the first iteration, and in the next.
static inline LLVMValueRef control_first(const loop_control *control, LLVMValueRef phi)
{
    return ir_incoming(phi, control->preheader->llvm);
}

static inline LLVMValueRef control_next(const loop_control *control, LLVMValueRef phi)
{
    return ir_incoming(phi, control->latch->llvm);
}

static inline LLVMBasicBlockRef control_exit(const loop_control *control)
{
    return control->loop->exits.items[0]->llvm;
}
