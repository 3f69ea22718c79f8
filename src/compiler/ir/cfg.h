// A snapshot of a function's control flow: block order, dominators and loops.
#pragma once

#include "base/map.h"
#include "compiler/ir/ir.h"

typedef struct cfg_block cfg_block;
typedef struct cfg_loop cfg_loop;
typedef VECTOR(cfg_block *) cfg_blocks;

struct cfg_block {
    LLVMBasicBlockRef llvm;
    unsigned index;                      // in reverse post-order
    cfg_blocks successors, predecessors; // without repeats; a branch's true side comes first
    cfg_block *dominator;                // the immediate one; NULL for the entry
    cfg_loop *loop;                      // the innermost; NULL outside all loops
};

struct cfg_loop {
    cfg_block *header;
    cfg_loop *parent;
    cfg_blocks exits; // the blocks outside that it can jump to, without repeats
    unsigned depth;   // one for an outermost loop
    uint64_t
        most_trips; // zero until cfg_measure_loops has found it; UINT64_MAX if there is no telling
};

typedef struct cfg {
    LLVMValueRef function;
    cfg_block *blocks; // the reachable ones, by index
    unsigned count;
    bool has_loops;
    map by_llvm;
} cfg;

// Declares `name` as each block of a loop, those of inner loops included.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator
#define CFG_EACH_IN_LOOP(name, graph, cycle) \
    for (const cfg_block *name = (cycle)->header; name; name = cfg_next_in_loop(graph, cycle, name))
// NOLINTEND(bugprone-macro-parentheses)
const cfg_block *cfg_next_in_loop(const cfg *graph, const cfg_loop *loop, const cfg_block *block);

// First rewrites the function into the form that the analyses and the vectoriser rely on: two-way
// branches only, one return, and reducible loops that have one way in, one way back and phis for
// all values that leave them.
cfg *cfg_build(ir_unit *ir, LLVMValueRef function);

// Without that rewriting. NULL if a loop has two entries.
cfg *cfg_as_it_is(arena *memory, LLVMValueRef function);
void cfg_measure_loops(const cfg *graph);

// Leaves the function as it is.
bool cfg_has_cycles(arena *memory, LLVMValueRef function);

cfg_block *cfg_find(const cfg *graph, LLVMBasicBlockRef block);
cfg_block *cfg_block_of(const cfg *graph, LLVMValueRef instruction);
bool cfg_dominates(const cfg_block *above, const cfg_block *below);
// A NULL loop stands for the whole function.
bool cfg_contains(const cfg_loop *loop, const cfg_block *block);
bool cfg_is_header(const cfg_block *block);
const cfg_block *cfg_latch(const cfg_loop *loop);
// Whether a loop has no other within it, and is left at its latch and nowhere else.
bool cfg_is_simple_loop(const cfg *graph, const cfg_loop *loop);
unsigned cfg_depth(const cfg_block *block);
// Whether the only branch to the block is marked as hardly ever taken.
bool cfg_is_rare(const ir_unit *ir, const cfg_block *block);
