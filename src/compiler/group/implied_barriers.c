#include "compiler/group/implied_barriers.h"

#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/shape/shape.h"

// What a walk through the blocks between two barriers has met.
typedef struct walk {
    arena memory;
    map seen;
    bool reads, writes; // local memory
    bool meets_barrier, escapes;
} walk;

static bool starts_with_barrier(const cfg_block *block)
{
    return ir_calls(LLVMGetFirstInstruction(block->llvm), ITEM_BARRIER);
}

static bool visit(walk *path, const ir_unit *ir, const cfg_block *block)
{
    if (map_get(&path->seen, block))
        return false;
    map_put(&path->memory, &path->seen, block, (void *)block);
    IR_EACH_INSTRUCTION (access, block->llvm) {
        LLVMValueRef pointer = ir_accessed_address(access);
        if (!pointer ||
            LLVMGetPointerAddressSpace(LLVMTypeOf(address_of(ir, pointer).base)) != IR_LOCAL)
            continue;
        path->reads |= !LLVMIsAStoreInst(access);
        path->writes |= !LLVMIsALoadInst(access);
    }
    return true;
}

// Notes an escape unless every way on from `block` comes to `end`, and before `start` or a barrier.
static void walk_forwards(walk *path, const ir_unit *ir, const cfg_block *block,
                          const cfg_block *start, const cfg_block *end)
{
    if (!visit(path, ir, block))
        return;
    path->escapes |= !block->successors.count;
    VECTOR_EACH (to, &block->successors) {
        if (*to == end || path->escapes)
            continue;
        if (*to == start || starts_with_barrier(*to))
            path->escapes = true;
        else
            walk_forwards(path, ir, *to, start, end);
    }
}

// Covers what may have run between the last barrier and `block`.
static void walk_backwards(walk *path, const ir_unit *ir, const cfg_block *block)
{
    VECTOR_EACH (from, &block->predecessors) {
        if (!visit(path, ir, *from))
            continue;
        if (starts_with_barrier(*from))
            path->meets_barrier = true;
        else
            walk_backwards(path, ir, *from);
    }
}

// The first block that runs exactly when the barrier does, or NULL if that is another barrier.
// `ahead` gathers the accesses from there on.
static const cfg_block *find_arm(const ir_unit *ir, const cfg_block *barrier, walk *ahead)
{
    const cfg_block *first = barrier;
    for (const cfg_block *above = barrier->dominator; above && cfg_contains(barrier->loop, above);
         above = above->dominator) {
        if (above->loop != barrier->loop)
            continue;
        walk step = {0};
        walk_forwards(&step, ir, above, above, first);
        arena_free(&step.memory);
        if (step.escapes)
            break;
        if (starts_with_barrier(above))
            return NULL;
        ahead->reads |= step.reads;
        ahead->writes |= step.writes;
        first = above;
    }
    return first;
}

// The block that should start with a copy of the barrier, or NULL.
static const cfg_block *find_place(const ir_unit *ir, const cfg_block *barrier)
{
    walk ahead = {0}, behind = {0};
    const cfg_block *arm = find_arm(ir, barrier, &ahead);
    // A barrier that orders no accesses would only cost time.
    if (!arm || (!ahead.reads && !ahead.writes))
        return NULL;
    walk_backwards(&behind, ir, arm);
    arena_free(&behind.memory);
    bool may_conflict = behind.writes || (behind.reads && ahead.writes);
    return behind.meets_barrier && may_conflict ? arm : NULL;
}

// Most kernels need nothing, and are spared the analysis of their uniformity.
static bool has_any_place(const ir_unit *ir, const cfg *graph)
{
    for (unsigned i = 0; graph && i < graph->count; i++)
        if (starts_with_barrier(&graph->blocks[i]) && find_place(ir, &graph->blocks[i]))
            return true;
    return false;
}

void implied_barriers_add(const item *work)
{
    if (!work->has_barriers)
        return;
    ir_unit *ir = work->ir;
    ir_values barriers = {0};
    IR_EACH_IN_FUNCTION (instruction, work->function)
        if (ir_calls(instruction, ITEM_BARRIER))
            VECTOR_PUSH(ir->memory, &barriers, instruction);
    VECTOR_EACH (barrier, &barriers)
        if (LLVMGetPreviousInstruction(*barrier))
            bridge_split_block(*barrier);
    if (!has_any_place(ir, cfg_as_it_is(ir->memory, work->function)))
        return;

    const cfg *graph = cfg_build(ir, work->function);
    const shapes *uniformity = shapes_across_group(ir, graph);
    const bool *follows_wait = sub_groups_find_blocks_after_waits(ir, graph);
    VECTOR_EACH (barrier, &barriers) {
        const cfg_block *block = cfg_block_of(graph, *barrier);
        const cfg_block *place =
            block && !shapes_all_reach(uniformity, block) ? find_place(ir, block) : NULL;
        if (!place || follows_wait[place->index])
            continue;
        LLVMValueRef first = LLVMGetFirstInstruction(place->llvm);
        while (LLVMIsAPHINode(first))
            first = LLVMGetNextInstruction(first);
        LLVMPositionBuilderBefore(ir->builder, first);
        LLVMInsertIntoBuilder(ir->builder, LLVMInstructionClone(*barrier));
    }
}
