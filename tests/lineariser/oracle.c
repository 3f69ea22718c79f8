#include "lineariser/oracle.h"

#include <string.h>

enum {
    SCRIPTED_TRIPS = 2
};

static decisions decisions_of(const graph *flow, block_set blocks)
{
    decisions bits = 0;
    for (unsigned b = 0; b < flow->count; b++)
        if (set_has(blocks, b))
            bits |= (flow->blocks[b].depth ? 3u : 1u) << SCRIPTED_TRIPS * b;
    return bits;
}

// Also leaves in `traces` what each block that it visits computed last.
static item_path walk(const graph *flow, decisions chosen, uint32_t trace, uint32_t *traces)
{
    item_path path = {0};
    uint32_t product = 1, previous = 0, trips[MAX_BLOCKS] = {0};
    for (unsigned b = 0; flow->blocks[b].distance < MAX_BLOCKS;) {
        const graph_block *block = &flow->blocks[b];
        path.visited |= 1u << b;
        traces[b] = trace = trace * 31 + (product ^ previous);
        product *= 2 * b + 3;
        previous = b;
        path.ends = block->successor_count == 0;
        if (path.ends)
            break;

        unsigned clock = 0, side = 0;
        for (unsigned header = 0; header < flow->count; header++) {
            trips[header] =
                set_has(flow->blocks[header].loop, b) ? trips[header] + (header == b) : 0;
            clock += trips[header];
        }
        if (block->successor_count == 2) {
            unsigned trip = clock > block->depth ? clock - block->depth : 0;
            decisions bit = trip < SCRIPTED_TRIPS ? 1u << (SCRIPTED_TRIPS * b + trip) : 0;
            path.consulted |= bit;
            side = bit ? (chosen & bit) != 0 : block->way_out;
        }
        b = block->successors[side];
    }
    return path;
}

static uint32_t script_of(const graph_block *block, unsigned sides)
{
    uint32_t second_trip = 2u << block->depth, first_trip = second_trip - 1;
    return (sides & 1 ? first_trip : 0) | (sides & 2 ? second_trip : 0) |
           (block->way_out ? ~(first_trip | second_trip) : 0);
}

// The subset of `all` that follows `some`; zero after the last.
static decisions next_subset(decisions some, decisions all)
{
    return (some - all) & all;
}

oracle oracle_create(arena *memory, const graph *flow)
{
    decisions possible = decisions_of(flow, graph_blocks_with(flow, 2)), chosen = 0;
    oracle judge = {flow, possible, ARENA_NEW(memory, item_path, possible + 1)};
    do {
        uint32_t traces[MAX_BLOCKS];
        judge.paths[chosen] = walk(flow, chosen, 0, traces);
    } while ((chosen = next_subset(chosen, possible)));
    return judge;
}

// Lists each path once. Finds none if a uniform decision is set that no path consults.
static unsigned find_paths(const oracle *judge, decisions uniform, decisions open, decisions *found)
{
    unsigned count = 0;
    decisions own = 0, consulted = 0;
    do {
        const item_path *path = &judge->paths[uniform | own];
        if (path->ends && !(own & ~path->consulted)) {
            found[count++] = uniform | own;
            consulted |= path->consulted;
        }
    } while ((own = next_subset(own, open)));
    return uniform & ~consulted ? 0 : count;
}

// Half of these hold only two paths, so that many blocks get no item.
static input mix_paths(const decisions *paths, unsigned count, unsigned wanted,
                       random_state *random)
{
    unsigned other = (wanted + 1 + random_below(random, count - 1)) % count;
    unsigned first = random_below(random, ITEM_COUNT);
    bool only_two = random_percent(random, 50);
    input mixed;
    for (unsigned i = 0; i < ITEM_COUNT; i++)
        mixed.items[(first + i) % ITEM_COUNT] =
            paths[i < 2 || only_two ? i % 2 ? other : wanted : random_below(random, count)];
    return mixed;
}

inputs oracle_inputs(arena *memory, const oracle *judge, block_set divergent, random_state *random)
{
    static decisions paths[1u << SCRIPTED_TRIPS * MAX_BLOCKS];
    decisions open = decisions_of(judge->flow, divergent), uniform = 0;
    inputs all = {0};
    do {
        unsigned count = find_paths(judge, uniform, open, paths);
        for (unsigned i = 0; i < count; i++) {
            VECTOR_PUSH(memory, &all, (input){{paths[i], paths[i], paths[i], paths[i]}});
            if (count > 1)
                VECTOR_PUSH(memory, &all, mix_paths(paths, count, i, random));
        }
    } while ((uniform = next_subset(uniform, judge->possible & ~open)));
    return all;
}

void oracle_predict(const oracle *judge, const mix *kinds, const input *given, unsigned item_count,
                    memory_image *before, memory_image *after)
{
    const graph *flow = judge->flow;
    memset(before, 0xee, sizeof *before);
    for (unsigned item = 0; item < ITEM_COUNT; item++) {
        before->rows[ROW_SEED][item] = 1000 * (item + 1);
        for (unsigned b = 0; b < flow->count; b++)
            before->rows[ROW_SCRIPTS + b][item] =
                script_of(&flow->blocks[b], given->items[item] >> SCRIPTED_TRIPS * b);
    }
    *after = *before;
    for (unsigned item = 0; item < item_count; item++) {
        uint32_t traces[MAX_BLOCKS] = {0};
        item_path path = walk(flow, given->items[item], before->rows[ROW_SEED][item], traces);
        for (unsigned b = 0; b < flow->count; b++) {
            if (!set_has(path.visited, b))
                continue;
            if (flow->blocks[b].successor_count == 0)
                after->rows[ROW_RESULT][item] = traces[b];
            if (kinds->effects[b] == EFFECT_VARYING_STORE)
                after->rows[ROW_MARKS + b][item] = traces[b];
            if (kinds->effects[b] == EFFECT_UNIFORM_STORE)
                after->rows[ROW_MARKS + b][0] = b;
        }
    }
}
