// Follows data and control dependences backwards, from what each stage of a distributed loop must
// produce to all that it needs.
#include "compiler/ir/bridge.h"
#include "compiler/loops/distribution.h"

#include <assert.h>

enum {
    MAX_RECOMPUTED_DEPTH = 4
};

typedef struct slicer {
    distribution *plan;
    slice *part;
    map exported;
} slicer;

static bool is_serial(const distribution *plan, LLVMValueRef value)
{
    return map_get(&plan->is_serial, value);
}

static bool is_recomputed(const distribution *plan, LLVMValueRef value, unsigned depth)
{
    if (!control_defines(plan->control, value) || distribution_induction(plan, value))
        return true;
    bool is_cheap =
        LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value) || LLVMIsABinaryOperator(value);
    if (!depth || !is_cheap || !bridge_is_speculatable(value) ||
        (!ir_is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) &&
         !ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind)))
        return false;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!is_recomputed(plan, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

bool distribution_recomputes(const distribution *plan, LLVMValueRef value)
{
    return is_recomputed(plan, value, MAX_RECOMPUTED_DEPTH);
}

// Iterations without serial work

// Whether a recurrence's next value is its last one, unless the iteration reaches `active`.
static bool passes_through(const distribution *plan, LLVMValueRef value, LLVMValueRef phi,
                           const cfg_block *active, map *seen)
{
    const loop_control *control = plan->control;
    if (value == phi || map_get(seen, value))
        return true;
    map_put(plan->ir->memory, seen, value, value);
    if (!LLVMIsAPHINode(value) || !control_defines(control, value) ||
        control_is_carried(control, value))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
        if (!cfg_dominates(active, cfg_find(control->graph, LLVMGetIncomingBlock(value, i))) &&
            !passes_through(plan, LLVMGetIncomingValue(value, i), phi, active, seen))
            return false;
    return true;
}

static bool has_serial_work(const distribution *plan, const cfg_block *block)
{
    IR_EACH_INSTRUCTION (instruction, block->llvm)
        if (is_serial(plan, instruction) && !LLVMIsAPHINode(instruction))
            return true;
    return false;
}

// LLVM vectorises integer sums and the like, which beats visiting the active iterations.
static bool only_counts(const distribution *plan)
{
    VECTOR_EACH (block, &plan->control->blocks)
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            if (is_serial(plan, instruction) && !LLVMIsAPHINode(instruction) &&
                !distribution_reduces_integers(instruction))
                return false;
    return true;
}

static const cfg_block *find_active_block(const distribution *plan)
{
    const loop_control *control = plan->control;
    const cfg_block *active = NULL;
    VECTOR_EACH (block, &control->blocks) {
        if (!has_serial_work(plan, *block))
            continue;
        active = active ? active : *block;
        while (active->loop != control->loop || !cfg_dominates(active, *block))
            active = active->dominator;
    }
    if (!active || only_counts(plan) || !control->controllers[active->index].count ||
        plan->last_values.count)
        return NULL;
    VECTOR_EACH (phi, &plan->recurrences) {
        map seen = {0};
        if (!passes_through(plan, control_next(control, *phi), *phi, active, &seen))
            return NULL;
    }
    return active;
}

// The serial slice sees only iterations that reach the active block, so it knows their way there.
static void take_way_to_active_block(distribution *plan)
{
    const cfg_loop *loop = plan->control->loop;
    for (const cfg_block *at = plan->active; at != loop->header; at = at->dominator)
        if (at->predecessors.count == 1 && at->dominator->loop == loop)
            plan->serial.jumps[at->dominator->index] = at;
}

// Slicing

static void need(slicer *cut, LLVMValueRef value);

static void need_block(slicer *cut, const cfg_block *block)
{
    VECTOR_EACH (controller, &cut->plan->control->controllers[block->index])
        need(cut, LLVMGetBasicBlockTerminator((*controller)->llvm));
}

static void export(slicer *cut, LLVMValueRef value)
{
    arena *memory = cut->plan->ir->memory;
    if (map_get(&cut->exported, value))
        return;
    map_put(memory, &cut->exported, value, value);
    VECTOR_PUSH(memory, &cut->plan->exports, value);
}

// Where the serial slice repeats the branches of a parallel inner loop, it gets the last value of
// each condition, and so goes straight to the exit that was taken.
static void need(slicer *cut, LLVMValueRef value)
{
    distribution *plan = cut->plan;
    const loop_control *control = plan->control;
    if (!control_defines(control, value) || map_get(&cut->part->kept, value))
        return;
    assert(cut->part == &plan->serial || !is_serial(plan, value));
    bool is_branch = LLVMIsATerminatorInst(value);
    if (cut->part == &plan->serial && !is_serial(plan, value) && !is_branch) {
        if (!distribution_recomputes(plan, value))
            export(cut, value);
        return;
    }
    if (control_is_carried(control, value))
        return;
    map_put(plan->ir->memory, &cut->part->kept, value, value);
    const cfg_block *block = cfg_block_of(control->graph, value);
    need_block(cut, block);
    if (is_branch && cut->part->jumps[block->index])
        return;
    for (unsigned i = 0; i < ir_input_count(value); i++) {
        need(cut, LLVMGetOperand(value, i));
        if (LLVMIsAPHINode(value))
            need(cut, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(value, i)));
    }
}

static void need_effects(slicer *cut, bool serial)
{
    VECTOR_EACH (access, &cut->plan->memory.accesses)
        if (access->writes && is_serial(cut->plan, access->instruction) == serial)
            need(cut, access->instruction);
}

static void bypass_other_branches(const loop_control *control, slice *part)
{
    VECTOR_EACH (block, &control->blocks)
        if (!map_get(&part->kept, LLVMGetBasicBlockTerminator((*block)->llvm)) &&
            !part->jumps[(*block)->index])
            part->jumps[(*block)->index] = control->post_dominators[(*block)->index];
}

static bool continues_a_recurrence(const distribution *plan, LLVMValueRef value)
{
    VECTOR_EACH (phi, &plan->recurrences)
        if (control_next(plan->control, *phi) == value)
            return true;
    return false;
}

static void sort_results(slicer *cut)
{
    distribution *plan = cut->plan;
    IR_EACH_PHI (phi, control_exit(plan->control)) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, 0);
        if (is_serial(plan, value) && !continues_a_recurrence(plan, value))
            VECTOR_PUSH(plan->ir->memory, &plan->last_values, value);
        else if (!is_serial(plan, value) && !distribution_recomputes(plan, value))
            export(cut, value);
    }
}

void distribution_slice(distribution *plan)
{
    const loop_control *control = plan->control;
    plan->serial.jumps = ARENA_NEW(plan->ir->memory, const cfg_block *, control->graph->count);
    plan->parallel.jumps = ARENA_NEW(plan->ir->memory, const cfg_block *, control->graph->count);

    slicer cut = {plan, .part = &plan->serial};
    sort_results(&cut);
    plan->active = find_active_block(plan);
    if (plan->active)
        take_way_to_active_block(plan);
    need_effects(&cut, true);
    VECTOR_EACH (phi, &plan->recurrences)
        need(&cut, control_next(control, *phi));
    VECTOR_EACH (value, &plan->last_values)
        need(&cut, *value);
    bypass_other_branches(control, &plan->serial);

    cut.part = &plan->parallel;
    need_effects(&cut, false);
    VECTOR_EACH (value, &plan->exports)
        need(&cut, *value);
    if (plan->active)
        need_block(&cut, plan->active);
    bypass_other_branches(control, &plan->parallel);
}
