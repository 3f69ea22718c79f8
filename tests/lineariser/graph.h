// Small control-flow graphs, and their enumeration.
//
// Block 0 is the entry, and has no predecessor. One block returns, and each of the others has one
// successor or two. Every block can be reached, and either leads to the return or jumps only to
// itself. Blocks are numbered breadth first, so a graph has one form for each order of its sides.
#pragma once

#include <stdbool.h>

enum {
    MAX_BLOCKS = 7
};

typedef unsigned block_set;

typedef struct graph_block {
    unsigned successor_count, successors[2];
    // The blocks on cycles through this one that pass no lower block. Such loops nest, and may
    // have several entries.
    block_set loop;
    unsigned depth;    // how many loops hold the block
    unsigned way_out;  // the side that is nearer to the return
    unsigned distance; // to the return; MAX_BLOCKS if there is no way
} graph_block;

typedef struct graph {
    unsigned count;
    graph_block blocks[MAX_BLOCKS];
} graph;

static inline bool set_has(block_set blocks, unsigned block)
{
    return blocks >> block & 1;
}

// The blocks that have so many successors.
block_set graph_blocks_with(const graph *flow, unsigned successor_count);

// Visits each graph of `count` blocks. Of those that differ only in which side of a branch is the
// true one, it visits all if `every_order` is set, and else an arbitrary one.
void graph_enumerate(unsigned count, bool every_order, void (*visit)(const graph *flow));
