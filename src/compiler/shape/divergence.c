// Follows the items of a divergent branch until they are all together again.
//
// The walk stays at one level of loop nesting, where the graph has no cycles, and visits its nodes
// in order. Each node is labelled with the way that items came to it; where two ways meet, phis
// differ between items. If the items are still apart when the level's loop repeats or ends, the
// loop itself diverges, and the same walk is made from it one level up.
#include "compiler/shape/shape.h"

typedef struct walk {
    shapes *known;
    map ways;         // node -> the node at which its way began
    unsigned pending; // nodes with items that the walk has not passed
} walk;

static void send(walk *state, const cfg_block *to, const cfg_block *way)
{
    const cfg_block *earlier = map_get(&state->ways, to);
    if (!earlier) {
        state->pending++;
    } else if (earlier != way) {
        state->known->flow[to->index].joins = true;
        way = to;
    }
    map_put(state->known->ir->memory, &state->ways, to, (void *)way);
}

static void diverge_loop(shapes *known, const cfg_loop *loop);

static void follow(shapes *known, const cfg_block *from, const cfg_blocks *targets,
                   const cfg_loop *level)
{
    walk state = {.known = known};
    VECTOR_EACH (to, targets)
        send(&state, *to, *to);

    for (unsigned i = from->index + 1; i < known->graph->count && state.pending > 1; i++) {
        const cfg_block *node = &known->graph->blocks[i];
        const cfg_block *way = map_get(&state.ways, node);
        if (!way || !cfg_contains(level, node))
            continue;
        if (known->flow[i].split_by <= from->index)
            known->flow[i].split_by = from->index + 1;
        const cfg_blocks *next = node->loop == level ? &node->successors : &node->loop->exits;
        // Items that return, or loop for ever, never meet the others.
        if (next->count)
            state.pending--;
        VECTOR_EACH (to, next)
            send(&state, *to, way);
    }
    if (state.pending > 1 && level)
        diverge_loop(known, level);
}

static void diverge_loop(shapes *known, const cfg_loop *loop)
{
    shape_flow *header = &known->flow[loop->header->index];
    if (header->loop_diverges)
        return;
    header->loop_diverges = true;
    VECTOR_EACH (to, &loop->exits)
        known->flow[(*to)->index].joins = true;
    follow(known, loop->header, &loop->exits, loop->parent);
}

void shapes_diverge(shapes *known, const cfg_block *block)
{
    known->flow[block->index].branch_diverges = true;
    follow(known, block, &block->successors, block->loop);
}
