#include "compiler/group/plan.h"

#include "compiler/group/planner.h"
#include "compiler/group/sub_groups.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/checks.h"

enum {
    LONG_REGION = 2000,          // instructions
    MAX_SMALL_SLOT = 256 * 1024, // bytes: scratch memory then is a small object
    MAX_SHORT_ROW = 32,          // items
};

shapes *planner_analyse(const planner *state, const cfg *graph, unsigned lane_dimension,
                        block_view view)
{
    bool several_rows = view == SEVERAL_ROWS;
    unsigned count = LLVMCountParams(graph->function);
    shape *seeds = ARENA_NEW(state->ir->memory, shape, count);
    for (unsigned p = 0; p < count; p++)
        seeds[p] = shape_strided(0, false);
    seeds[ITEM_LOCAL_ID + lane_dimension] = seeds[ITEM_GLOBAL_ID + lane_dimension] =
        shape_strided(1, false);
    seeds[ITEM_LOCAL_ID + 1 - lane_dimension] = seeds[ITEM_GLOBAL_ID + 1 - lane_dimension] =
        shape_strided(0, several_rows);
    // Slots are consecutive along the plan's lanes only.
    seeds[ITEM_SLOT] = view == ACROSS_ROWS ? shape_varying(false) : shape_strided(1, several_rows);
    return shapes_analyse(state->ir, graph, seeds, state->plan->simd.small_objects);
}

bool planner_uses_second_dimension(const item *work)
{
    return work->local_size[1] != 1 &&
           (ir_is_used(LLVMGetParam(work->function, ITEM_LOCAL_ID + 1)) ||
            !checks_use_alone(LLVMGetParam(work->function, ITEM_GLOBAL_ID + 1)));
}

static bool only_computes_state(const ir_unit *ir, LLVMValueRef function)
{
    for (unsigned p = ITEM_LOCAL_ID; p < ITEM_PARAMETER_COUNT; p++)
        if (ir_is_used(LLVMGetParam(function, p)))
            return false;
    IR_EACH_IN_FUNCTION (instruction, function) {
        bool sets_state =
            LLVMIsAStoreInst(instruction) && address_of(ir, LLVMGetOperand(instruction, 1)).base ==
                                                 LLVMGetParam(function, ITEM_STATE);
        if (bridge_has_effects(instruction) && !sets_state)
            return false;
    }
    return true;
}

static void prepare(planner *state, const region *part)
{
    ir_unit *ir = state->ir;
    region_plan *plan = &state->plan->regions[part->number];
    candidate *forms = &state->candidates[part->number];
    *plan = (region_plan){part, only_computes_state(ir, part->function), .layout = {1, 1, 1}};
    plan->is_long = ir_instruction_count(part->function) > LONG_REGION;
    forms->plan = plan;
    if (plan->runs_once || state->work->kernel->sub_group_size)
        return;

    forms->whole = forms->interior = cfg_build(ir, part->function);
    forms->lanes = forms->interior_lanes = simd_scalarise(ir, forms->whole);
    if (!state->plan->simd.quick)
        plan->guards = guards_find(ir, forms->whole);
    if (plan->guards.count) {
        forms->interior = cfg_build(ir, guards_assume(ir, part->function, &plan->guards));
        forms->interior_lanes = simd_scalarise(ir, forms->interior);
    }
}

static bool has_unbounded_work(LLVMValueRef function, arena *memory)
{
    IR_EACH_IN_FUNCTION (instruction, function) {
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || ir_calls(instruction, SIMD_LANEWISE))
            continue;
        if (LLVMIsDeclaration(callee)
                ? !LLVMIsAIntrinsicInst(instruction) || LLVMIsAMemIntrinsic(instruction)
                : has_unbounded_work(callee, memory))
            return true;
    }
    return cfg_has_cycles(memory, function);
}

static void describe_memory_order(group_plan *plan)
{
    const item *work = plan->split->work;
    uint32_t row = work->local_size[plan->lane_dimension];
    plan->simd.row_items = work->ignores_groups || work->merges_groups ? UINT32_MAX : row;
    plan->simd.has_short_rows =
        row && row <= MAX_SHORT_ROW && work->local_size[plan->row_dimension] > 1;
    plan->simd.exceeds_caches = item_knows(work, VARIANT_STREAMING);
}

group_plan *plan_groups(const partition *split, bool keep_scalar)
{
    const item *work = split->work;
    ir_unit *ir = work->ir;
    group_plan *plan = ARENA_NEW(ir->memory, group_plan, 1);
    plan->split = split;
    plan->simd = (simd_unit){ir,
                             item_knows(work, VARIANT_SMALL_BUFFERS) && !work->bypasses_buffers &&
                                 work->slot_bytes <= MAX_SMALL_SLOT,
                             .quick = keep_scalar || item_knows(work, VARIANT_QUICK)};
    plan->regions = ARENA_NEW(ir->memory, region_plan, split->regions.count);
    plan->bounded = !has_unbounded_work(work->function, ir->memory);

    planner state = {plan, work, ir, keep_scalar,
                     ARENA_NEW(ir->memory, candidate, split->regions.count)};
    VECTOR_EACH (part, &split->regions)
        prepare(&state, *part);
    if (work->kernel->sub_group_size) {
        sub_groups_plan(plan);
        return plan;
    }
    const verdict *verdicts = planner_choose_widths(&state);
    describe_memory_order(plan);

    unsigned main = 0;
    for (unsigned i = 0; i < split->regions.count; i++) {
        plan->regions[i].layout.width = verdicts[i].width;
        plan->regions[i].scalar_reason = verdicts[i].scalar_reason;
        plan->regions[i].rejected = verdicts[i].rejected;
        planner_lay_out(&state, &state.candidates[i]);
        if (verdicts[i].cycles > verdicts[main].cycles)
            main = i;
    }
    plan->main_layout = plan->regions[main].layout;
    plan->scalar_reason = verdicts[main].scalar_reason;
    return plan;
}
