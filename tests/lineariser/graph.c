#include "lineariser/graph.h"

#include "differential/random.h"

typedef struct enumeration {
    graph flow;
    bool every_order;
    void (*visit)(const graph *flow);
} enumeration;

block_set graph_blocks_with(const graph *flow, unsigned successor_count)
{
    block_set found = 0;
    for (unsigned b = 0; b < flow->count; b++)
        found |= (block_set)(flow->blocks[b].successor_count == successor_count) << b;
    return found;
}

// Returns whether each block leads to the return, or jumps only to itself.
static bool find_ways_out(graph *flow)
{
    graph_block *end = flow->blocks + flow->count;
    for (graph_block *block = flow->blocks; block < end; block++)
        block->distance = block->successor_count ? MAX_BLOCKS : 0;
    for (unsigned round = 1; round < flow->count; round++)
        for (graph_block *block = flow->blocks; block < end; block++)
            for (unsigned side = 0; side < block->successor_count; side++) {
                unsigned distance = flow->blocks[block->successors[side]].distance + 1;
                if (distance < block->distance) {
                    block->distance = distance;
                    block->way_out = side;
                }
            }
    for (unsigned b = 0; b < flow->count; b++) {
        const graph_block *block = &flow->blocks[b];
        if (block->distance == MAX_BLOCKS &&
            (block->successor_count != 1 || block->successors[0] != b))
            return false;
    }
    return true;
}

// Adds where one or more edges lead, through blocks from `lowest` up.
static block_set reach(const graph *flow, unsigned from, unsigned lowest, block_set found)
{
    for (unsigned side = 0; side < flow->blocks[from].successor_count; side++) {
        unsigned to = flow->blocks[from].successors[side];
        if (to >= lowest && !set_has(found, to))
            found = reach(flow, to, lowest, found | 1u << to);
    }
    return found;
}

static void find_loops(graph *flow)
{
    for (unsigned header = 0; header < flow->count; header++)
        for (unsigned b = header; b < flow->count; b++)
            if (set_has(reach(flow, header, header, 0), b) &&
                set_has(reach(flow, b, header, 0), header)) {
                flow->blocks[header].loop |= 1u << b;
                flow->blocks[b].depth++;
            }
}

// A number that identifies the graph with the sides of some branches exchanged, and renumbered.
// It is scrambled, so that the least of a graph's numbers favours no order.
static uint64_t rank(const graph *flow, block_set exchanged)
{
    unsigned order[MAX_BLOCKS] = {0}, numbers[MAX_BLOCKS] = {0}, seen = 1;
    uint64_t digits = 0;
    for (unsigned i = 0; i < flow->count; i++) {
        const graph_block *block = &flow->blocks[order[i]];
        for (unsigned side = 0; side < block->successor_count; side++) {
            unsigned to = block->successors[side ^ set_has(exchanged, order[i])];
            if (!numbers[to]) {
                numbers[to] = seen;
                order[seen++] = to;
            }
            digits = digits * 8 + numbers[to];
        }
        digits *= 8;
    }
    return random_bits(&(random_state){digits});
}

static bool stands_for_its_orders(const graph *flow)
{
    block_set branches = graph_blocks_with(flow, 2);
    uint64_t own = rank(flow, 0);
    for (block_set some = branches; some; some = (some - 1) & branches)
        if (rank(flow, some) < own)
            return false;
    return true;
}

static void finish(const enumeration *state)
{
    graph flow = state->flow;
    if (!find_ways_out(&flow) || !(state->every_order || stands_for_its_orders(&flow)))
        return;
    find_loops(&flow);
    state->visit(&flow);
}

// Chooses the successors of block `b` and all later ones. Edges so far lead to blocks below `seen`.
static void extend(enumeration *state, unsigned b, unsigned seen, bool has_return)
{
    graph *flow = &state->flow;
    if (b == seen) {
        if (seen == flow->count && has_return)
            finish(state);
        return;
    }
    if (!has_return) {
        flow->blocks[b] = (graph_block){0};
        extend(state, b + 1, seen, true);
    }
    for (unsigned first = 1; first <= seen && first < flow->count; first++) {
        unsigned known = seen + (first == seen);
        // A second side that equals the first stands for a plain jump.
        for (unsigned second = 1; second <= known && second < flow->count; second++) {
            flow->blocks[b] = (graph_block){.successor_count = first == second ? 1 : 2,
                                            .successors = {first, second}};
            extend(state, b + 1, known + (second == known), has_return);
        }
    }
}

void graph_enumerate(unsigned count, bool every_order, void (*visit)(const graph *flow))
{
    extend(&(enumeration){{.count = count}, every_order, visit}, 0, 1, false);
}
