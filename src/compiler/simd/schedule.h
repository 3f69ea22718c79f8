// The order in which the vectoriser emits a function's blocks, and what it tests before each.
//
// Nodes form a tree by dominance. A loop is a node of the level around it, and its header's block
// is the root of the level within. Each node runs after its parent, and its subtree is skipped if
// no item came to it. Values thus keep dominating their uses, and only phis need variables.
//
// The invariant: a block either runs with some lane active, or running it changes nothing. A block
// is *idle* if it may run with no lane active, which is so from an ENTRY_MASKED node down to the
// next ENTRY_IF_ANY_LANE. An idle block must be free of effects, and so must its edges: all that
// they record has to be under the block's mask. schedule_build makes a node ENTRY_MASKED only where
// that holds, and linearise.c asserts it of every edge that it emits.
#pragma once

#include "compiler/shape/shape.h"

typedef enum node_entry {
    ENTRY_ALWAYS,      // all of the parent's items come here
    ENTRY_IF_REACHED,  // all of them or none, as uniform branches decide
    ENTRY_IF_ANY_LANE, // some of them: the node has a mask of its own
    ENTRY_MASKED,      // likewise, but running it for no lane is harmless and cheaper than a test
} node_entry;

typedef struct schedule_node {
    const cfg_block *block;
    struct schedule_node *body; // of a loop; NULL for a block
    node_entry entry;
    bool is_rare; // the source says that items seldom come here
    // It is short, and has accesses that a mask would slow. It is either a loop that is left only
    // at its latch, or a block in a loop that one test of strided values leads to.
    bool gains_without_mask;
    VECTOR(struct schedule_node *) children;
} schedule_node;

typedef struct schedule {
    schedule_node *targets; // by block index: the node that a forward edge to the block enters
} schedule;

// The root is targets[0].
schedule schedule_build(const shapes *known);

// Whether an edge records nothing when no lane is active.
bool schedule_edge_is_masked(const shapes *known, const schedule *order, const cfg_block *from,
                             const cfg_block *to);

static inline bool schedule_has_own_mask(const schedule_node *node)
{
    return node->entry == ENTRY_IF_ANY_LANE || node->entry == ENTRY_MASKED;
}
