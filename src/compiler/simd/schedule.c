#include "compiler/simd/schedule.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"
#include "compiler/simd/unanimity.h"

enum {
    MAX_UNTESTED_COST = 24,
    MEMORY_COST = 6,
    MAX_COPIED_LOOP = 800, // instructions
    MAX_COPIED_SIDE = 100,
    UNSAFE = 1 << 20,
};

typedef struct scheduler {
    const shapes *known;
    schedule_node *targets;
    // By block index: the first node of the same level that every way on must pass, after the
    // block itself and after the loop that it heads. The block count stands for the level's end.
    unsigned *after_block, *after_loop;
} scheduler;

static unsigned after_target(const scheduler *plan, unsigned index)
{
    return plan->targets[index].body ? plan->after_loop[index] : plan->after_block[index];
}

static unsigned meeting_point(const scheduler *plan, const cfg_blocks *targets,
                              const cfg_loop *level)
{
    unsigned end = plan->known->graph->count, common = end;
    VECTOR_EACH (to, targets) {
        unsigned other =
            cfg_contains(level, *to) && !(level && level->header == *to) ? (*to)->index : end;
        if (to == targets->items)
            common = other;
        while (common != other) {
            if (common < other)
                common = after_target(plan, common);
            else
                other = after_target(plan, other);
        }
    }
    return common;
}

static void find_post_dominators(scheduler *plan)
{
    const cfg *graph = plan->known->graph;
    for (unsigned i = graph->count; i-- > 0;) {
        const cfg_block *block = &graph->blocks[i];
        plan->after_block[i] = meeting_point(plan, &block->successors, block->loop);
        if (cfg_is_header(block))
            plan->after_loop[i] = meeting_point(plan, &block->loop->exits, block->loop->parent);
    }
}

static void attach(scheduler *plan, schedule_node *node)
{
    const cfg_loop *level = node->body ? node->block->loop->parent : node->block->loop;
    const cfg_block *above = node->block->dominator;
    bool below_loop = above->loop != level;
    while (above->loop != level && above->loop->parent != level)
        above = above->loop->parent->header;
    if (below_loop)
        above = above->loop->header;

    schedule_node *parent = &plan->targets[above->index];
    if (parent->body && !below_loop)
        parent = parent->body;
    VECTOR_PUSH(plan->known->ir->memory, &parent->children, node);

    unsigned after_parent =
        below_loop ? plan->after_loop[above->index] : plan->after_block[above->index];
    if (plan->known->flow[node->block->index].split_by > above->index)
        node->entry = ENTRY_IF_ANY_LANE;
    else
        node->entry = after_parent == node->block->index ? ENTRY_ALWAYS : ENTRY_IF_REACHED;
    node->is_rare = cfg_is_rare(plan->known->ir, node->block);
}

// What it costs to run an instruction that no lane needs.
static unsigned idle_cost(const shapes *known, LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction) || LLVMIsATerminatorInst(instruction))
        return 0;
    bool safe = bridge_is_speculatable(instruction);
    LLVMValueRef pointer = ir_accessed_address(instruction);
    if (pointer && !safe) {
        shape form = shape_of(known, pointer);
        if (!ir_is_plain_access(instruction) || shape_is_uniform_in_row(form))
            return UNSAFE;
        return shape_is_strided(form) ? MEMORY_COST : 3 * MEMORY_COST;
    }
    if (!safe)
        return UNSAFE;
    return ir_opcode(instruction) == LLVMFDiv || ir_calls(instruction, "llvm.sqrt") ? MEMORY_COST
                                                                                    : 1;
}

// The way back in a divergent loop is taken only for the lanes that stay. A forward edge marks an
// ENTRY_IF_REACHED node for all lanes at once, and sets phis for all unless ways join there.
bool schedule_edge_is_masked(const shapes *known, const schedule *order, const cfg_block *from,
                             const cfg_block *to)
{
    const shape_flow *flow = &known->flow[to->index];
    if (to->index <= from->index)
        return flow->loop_diverges;
    return order->targets[to->index].entry != ENTRY_IF_REACHED &&
           (flow->joins || !LLVMIsAPHINode(LLVMGetFirstInstruction(to->llvm)));
}

static uint64_t idle_block_cost(const shapes *known, const schedule *order, const cfg_block *block)
{
    if (block->successors.count == 2 && !known->flow[block->index].branch_diverges)
        return UNSAFE; // its condition may be poison
    VECTOR_EACH (to, &block->successors)
        if (!schedule_edge_is_masked(known, order, block, *to))
            return UNSAFE;
    uint64_t cost = 0;
    IR_EACH_INSTRUCTION (instruction, block->llvm)
        cost += idle_cost(known, instruction);
    return cost;
}

// Returns what it costs to run the node, and all below it that has no test, for no lane.
static unsigned drop_needless_tests(const shapes *known, const schedule *order, schedule_node *node)
{
    if (node->body)
        drop_needless_tests(known, order, node->body);
    uint64_t cost = node->body ? UNSAFE : idle_block_cost(known, order, node->block);
    VECTOR_EACH (child, &node->children) {
        unsigned below = drop_needless_tests(known, order, *child);
        cost += (*child)->entry == ENTRY_IF_ANY_LANE ? 2 : below;
    }
    if (node->entry == ENTRY_IF_ANY_LANE && cost <= MAX_UNTESTED_COST && !node->is_rare)
        node->entry = ENTRY_MASKED;
    return (unsigned)min_u64(cost, UNSAFE);
}

// Adds to both counts, and returns whether the length is still within the limit.
static bool count_work(const shapes *known, const cfg_block *block, unsigned *length,
                       unsigned *accesses, unsigned limit)
{
    IR_EACH_INSTRUCTION (instruction, block->llvm) {
        ++*length;
        *accesses +=
            ir_is_plain_access(instruction) && !shape_is_strided(shape_of(known, instruction));
    }
    return *length <= limit;
}

static bool loop_gains_without_mask(const shapes *known, const cfg_loop *loop)
{
    unsigned length = 0, accesses = 0;
    const cfg *graph = known->graph;
    for (const cfg_block *block = loop->header; block < graph->blocks + graph->count; block++) {
        if (!cfg_contains(loop, block))
            continue;
        bool leaves = false, repeats = false;
        VECTOR_EACH (to, &block->successors) {
            leaves |= !cfg_contains(loop, *to);
            repeats |= *to == loop->header;
        }
        if (leaves != repeats || (repeats && block->loop != loop))
            return false;
        if (!count_work(known, block, &length, &accesses, MAX_COPIED_LOOP))
            return false;
    }
    return accesses;
}

// Outside loops, such a test has become a guard.
static bool side_gains_without_mask(const shapes *known, const cfg_block *side)
{
    const cfg_block *from = side->dominator;
    if (!side->loop || side->predecessors.count != 1 || from->loop != side->loop ||
        !known->flow[from->index].branch_diverges || cfg_is_rare(known->ir, side) ||
        !unanimity_can_be_tested(known, ir_condition(from->llvm),
                                 from->successors.items[0] == side))
        return false;
    unsigned length = 0, accesses = 0;
    CFG_EACH_IN_LOOP (block, known->graph, side->loop) {
        if (!cfg_dominates(side, block))
            continue;
        VECTOR_EACH (to, &block->successors)
            if (*to == side->loop->header)
                return false;
        if (!count_work(known, block, &length, &accesses, MAX_COPIED_SIDE))
            return false;
    }
    return accesses;
}

schedule schedule_build(const shapes *known)
{
    arena *memory = known->ir->memory;
    const cfg *graph = known->graph;
    scheduler plan = {known, ARENA_NEW(memory, schedule_node, graph->count),
                      ARENA_NEW(memory, unsigned, graph->count),
                      ARENA_NEW(memory, unsigned, graph->count)};
    for (unsigned i = 0; i < graph->count; i++) {
        plan.targets[i].block = &graph->blocks[i];
        if (cfg_is_header(&graph->blocks[i])) {
            plan.targets[i].body = ARENA_NEW(memory, schedule_node, 1);
            plan.targets[i].body->block = &graph->blocks[i];
            plan.targets[i].gains_without_mask =
                known->flow[i].loop_diverges &&
                loop_gains_without_mask(known, graph->blocks[i].loop);
        } else if (!known->is_quick) {
            plan.targets[i].gains_without_mask = side_gains_without_mask(known, &graph->blocks[i]);
        }
    }
    find_post_dominators(&plan);
    for (unsigned i = 1; i < graph->count; i++)
        attach(&plan, &plan.targets[i]);
    schedule order = {plan.targets};
    drop_needless_tests(known, &order, &plan.targets[0]);
    return order;
}
