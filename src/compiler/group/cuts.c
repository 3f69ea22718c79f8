// Chooses where regions start, and finds the blocks and exits of each.
#include "compiler/group/regions.h"

#include "compiler/ir/bridge.h"
#include "compiler/lower/sub_groups.h"

#include <limits.h>

enum {
    NO_LABEL = UINT_MAX,
    MIXED = UINT_MAX - 1,
};

typedef struct cutter {
    partition *split;
    bool *is_cut, *may_cut; // by block index
} cutter;

// Gives each barrier and each branch the start of a block, where a cut can be.
static void isolate_barriers_and_branches(const item *work, const cfg *graph)
{
    ir_values starts = {0};
    IR_EACH_IN_FUNCTION (instruction, graph->function)
        if (ir_calls(instruction, ITEM_BARRIER) ||
            (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction)))
            VECTOR_PUSH(work->ir->memory, &starts, instruction);
    VECTOR_EACH (start, &starts)
        bridge_split_block(*start);
}

static bool starts_with_barrier(const cfg_block *block)
{
    return ir_calls(LLVMGetFirstInstruction(block->llvm), ITEM_BARRIER);
}

static void mark_backwards(const cfg_block *block, bool *marks)
{
    if (marks[block->index])
        return;
    marks[block->index] = true;
    VECTOR_EACH (from, &block->predecessors)
        mark_backwards(*from, marks);
}

// A cut acts as a barrier, so all items must come to it. If some can pass a barrier by, they are
// returning early, and would come to the code after the last barrier before the others.
static void find_possible_cuts(cutter *state)
{
    const cfg *graph = state->split->graph;
    bool none_pass_by = true;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (starts_with_barrier(block)) {
            mark_backwards(block, state->may_cut);
            none_pass_by &= shapes_all_reach(state->split->uniformity, block);
        }
    }
    const bool *follows_wait = sub_groups_find_blocks_after_waits(state->split->work->ir, graph);
    for (unsigned i = 0; i < graph->count; i++)
        state->may_cut[i] = (state->may_cut[i] || none_pass_by) && !follows_wait[i] &&
                            shapes_all_reach(state->split->uniformity, &graph->blocks[i]);
}

static bool try_cut(cutter *state, const cfg_block *block)
{
    state->is_cut[block->index] |= state->may_cut[block->index];
    return state->is_cut[block->index];
}

static void cut_at_barriers(cutter *state)
{
    const cfg *graph = state->split->graph;
    state->is_cut[0] = true;
    for (cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (!starts_with_barrier(block))
            continue;
        LLVMInstructionEraseFromParent(LLVMGetFirstInstruction(block->llvm));
        state->is_cut[block->index] = true;
        for (cfg_loop *loop = block->loop; loop; loop = loop->parent)
            try_cut(state, loop->header);
    }
}

static unsigned merge_labels(unsigned a, unsigned b)
{
    if (a == NO_LABEL || b == NO_LABEL)
        return a == NO_LABEL ? b : a;
    return a == b ? a : MIXED;
}

// Labels each block, backwards, with the cut that comes next; a branch whose sides differ steers.
static void cut_around_steering_branches(cutter *state)
{
    const cfg *graph = state->split->graph;
    unsigned *next = ARENA_NEW(state->split->work->ir->memory, unsigned, graph->count);
    for (unsigned i = graph->count; i-- > 0;) {
        const cfg_block *block = &graph->blocks[i];
        unsigned label = block->successors.count ? NO_LABEL : REGION_RETURN;
        VECTOR_EACH (to, &block->successors) {
            if (state->is_cut[(*to)->index])
                label = merge_labels(label, (*to)->index);
            else if ((*to)->index > i)
                label = merge_labels(label, next[(*to)->index]);
        }
        bool in_plain_loop = block->loop && !state->is_cut[block->loop->header->index];
        if (label == MIXED && block->successors.count > 1 && !in_plain_loop &&
            !state->split->uniformity->flow[i].branch_diverges && try_cut(state, block))
            VECTOR_EACH (to, &block->successors)
                try_cut(state, *to);
        next[i] = label;
    }
}

static void cut_where_regions_meet(cutter *state)
{
    const cfg *graph = state->split->graph;
    unsigned *owner = ARENA_NEW(state->split->work->ir->memory, unsigned, graph->count);
    for (unsigned i = 0; i < graph->count; i++) {
        owner[i] = NO_LABEL;
        VECTOR_EACH (from, &graph->blocks[i].predecessors)
            if ((*from)->index < i)
                owner[i] = merge_labels(owner[i], owner[(*from)->index]);
        if (state->is_cut[i] || (owner[i] == MIXED && try_cut(state, &graph->blocks[i])))
            owner[i] = i;
    }
}

static void add_exit(arena *memory, region *part, unsigned number)
{
    VECTOR_EACH (exit, &part->exits)
        if (*exit == number)
            return;
    VECTOR_PUSH(memory, &part->exits, number);
}

// Collects the blocks in post-order.
static void explore(partition *split, region *part, cfg_block *block, map *seen)
{
    arena *memory = split->work->ir->memory;
    map_put(memory, seen, block, block);
    if (!block->successors.count)
        add_exit(memory, part, REGION_RETURN);
    VECTOR_EACH (to, &block->successors) {
        if (split->starting_at[(*to)->index])
            add_exit(memory, part, split->starting_at[(*to)->index]->number);
        else if (!map_get(seen, *to))
            explore(split, part, *to, seen);
    }
    VECTOR_PUSH(memory, &part->blocks, block);
}

static void find_extent(partition *split, region *part)
{
    map seen = {0};
    explore(split, part, part->start, &seen);
    for (unsigned i = 0, j = part->blocks.count - 1; i < j; i++, j--) {
        cfg_block *kept = part->blocks.items[i];
        part->blocks.items[i] = part->blocks.items[j];
        part->blocks.items[j] = kept;
    }
    VECTOR_EACH (exit, &part->exits)
        split->has_dropouts |= *exit == REGION_RETURN && part->exits.count > 1;
}

static region *add_region(partition *split, cfg_block *start)
{
    arena *memory = split->work->ir->memory;
    region *part = ARENA_NEW(memory, region, 1);
    *part = (region){.number = split->regions.count, .start = start};
    VECTOR_PUSH(memory, &split->regions, part);
    return part;
}

static void choose_regions(partition *split)
{
    arena *memory = split->work->ir->memory;
    const cfg *graph = split->graph;
    cutter state = {split, ARENA_NEW(memory, bool, graph->count),
                    ARENA_NEW(memory, bool, graph->count)};
    find_possible_cuts(&state);
    cut_at_barriers(&state);
    cut_around_steering_branches(&state);
    cut_where_regions_meet(&state);

    split->starting_at = ARENA_NEW(memory, region *, graph->count);
    for (unsigned i = 0; i < graph->count; i++)
        if (state.is_cut[i])
            split->starting_at[i] = add_region(split, &graph->blocks[i]);
    VECTOR_EACH (part, &split->regions)
        find_extent(split, *part);
}

partition *regions_split(item *work)
{
    ir_unit *ir = work->ir;
    partition *split = ARENA_NEW(ir->memory, partition, 1);
    *split = (partition){.work = work, .state_bytes = sizeof(uint32_t)};
    if (!work->has_barriers) {
        region *whole = add_region(split, NULL);
        whole->function = work->function;
        add_exit(ir->memory, whole, REGION_RETURN);
        return split;
    }

    isolate_barriers_and_branches(work, cfg_build(ir, work->function));
    split->graph = cfg_build(ir, work->function);
    split->uniformity = shapes_across_group(work->ir, split->graph);
    choose_regions(split);
    regions_find_carried(split);
    if (split->has_dropouts)
        split->dropout_offset = item_reserve(work, 1, 1);
    VECTOR_EACH (part, &split->regions)
        regions_extract(split, *part);
    return split;
}
