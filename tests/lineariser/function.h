// The scalar function of a graph, in LLVM IR.
//
// Each block does this, where the variables become phis:
//
//     trace = trace * 31 + (product ^ previous)    varying from the start
//     product *= 2 * block + 3                     uniform until divergent ways have met
//     previous = block                             uniform wherever they do not meet
//     go to side (script[block] >> clock) & 1
//
// The clock is the sum of the trip counts of the loops around the block. The return stores `trace`.
// Each parameter points to a row of memory. Its shape says whether items share the row's first
// word, so one function serves every mix of uniform and divergent branches.
#pragma once

#include "compiler/ir/cfg.h"
#include "lineariser/graph.h"

enum {
    ITEM_COUNT = 4
};

enum memory_row {
    ROW_SEED, // the first value of `trace`
    ROW_RESULT,
    ROW_SCRIPTS,
    ROW_MARKS = ROW_SCRIPTS + MAX_BLOCKS, // where each block's effect stores
    ROW_COUNT = ROW_MARKS + MAX_BLOCKS
};

typedef struct memory_image {
    uint32_t rows[ROW_COUNT][ITEM_COUNT];
} memory_image;

typedef enum effect {
    EFFECT_NONE,
    EFFECT_VARYING_STORE, // of `trace`
    EFFECT_UNIFORM_STORE, // of the block's number
    EFFECT_COUNT
} effect;

// What distinguishes the cases of one graph.
typedef struct mix {
    block_set divergent;
    effect effects[MAX_BLOCKS];
} mix;

typedef struct scalar_function {
    LLVMValueRef llvm;
    LLVMValueRef traces[MAX_BLOCKS], stores[MAX_BLOCKS];
} scalar_function;

scalar_function function_build(ir_unit *ir, const graph *flow);
// Changes no edge, so what cfg_build found stays true.
void function_set_effects(ir_unit *ir, scalar_function *code, const graph *flow, const mix *kinds);
