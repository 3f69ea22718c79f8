#include "compiler/group/plan.h"

#include "base/numbers.h"
#include "compiler/canonical/canonical.h"
#include "compiler/group/planner.h"
#include "compiler/group/sub_groups.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/checks.h"
#include "compiler/lower/fault_calls.h"

#include <string.h>

enum {
    MIN_SCALAR_PERIOD = 8,
    MAX_SCALAR_PERIODIC = 64,    // instructions, for a period that may turn out to be short
    LONG_REGION = 2000,          // instructions
    MAX_SMALL_SLOT = 256 * 1024, // bytes: scratch memory then is a small object
    MAX_SHORT_ROW = 32,          // items
};

static const double fair_share = 0.15;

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
    unsigned rows = state->plan->row_dimension;
    if (several_rows)
        seeds[ITEM_LOCAL_ID + rows] = seeds[ITEM_GLOBAL_ID + rows] = shape_strided(0, true);
    // Slots are consecutive along the plan's lanes only.
    seeds[ITEM_SLOT] = view == ACROSS_ROWS ? shape_varying(false) : shape_strided(1, several_rows);
    shapes_detail detail = state->plan->simd.quick || view == ACROSS_ROWS ? SHAPES_PLAIN
                           : view == ONE_ROW_SURELY                       ? SHAPES_WITH_RAMPS
                                                                          : SHAPES_ASSUMING;
    shapes *known =
        shapes_analyse_items(state->ir, graph, seeds, state->plan->simd.small_objects, detail);
    known->is_quick = state->plan->simd.quick;
    return known;
}

bool planner_uses_dimension(const planner *state, unsigned dimension)
{
    LLVMValueRef function = state->work->function;
    return state->plan->extent[dimension] != 1 &&
           (ir_is_used(LLVMGetParam(function, ITEM_LOCAL_ID + dimension)) ||
            !checks_use_alone(LLVMGetParam(function, ITEM_GLOBAL_ID + dimension)));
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

// Skipping items along the lanes means giving up the lanes.
static bool is_worth_stepping(const planner *state, const region_plan *plan)
{
    int64_t divisor;
    if (plan->periodic.dimension != 0)
        return true;
    if (state->work->facts->forced_width > 1 || state->work->kernel->sub_group_size)
        return false;
    if (ir_is_integer(plan->periodic.divisor, &divisor))
        return divisor >= MIN_SCALAR_PERIOD;
    return ir_instruction_count(plan->function) <= MAX_SCALAR_PERIODIC;
}

static const cfg *find_guards(const planner *state, region_plan *plan, const cfg *graph)
{
    // The lanes of a sub-group keep their places.
    unsigned first_dimension = state->work->kernel->sub_group_size != 0;
    canonical_guards(state->ir, plan->function);
    plan->guards = guards_find(state->ir, graph, first_dimension, &plan->periodic);
    if (!plan->periodic.test || !is_worth_stepping(state, plan)) {
        plan->periodic = (periodic_guard){0};
        return graph;
    }
    plan->function = guards_assume_period(state->ir, plan->function, &plan->periodic);
    canonical_guards(state->ir, plan->function);
    graph = cfg_build(state->ir, plan->function);
    plan->guards = guards_find(state->ir, graph, first_dimension, &(periodic_guard){0});
    return graph;
}

static const cfg *form_for_lanes(const planner *state, candidate *forms, const cfg *graph)
{
    const cfg *split = simd_scalarise(state->ir, graph);
    forms->has_own_vectors |= split != graph;
    return state->plan->simd.quick ? split : canonical_for_lanes(state->ir, split);
}

static void prepare(planner *state, const region *part)
{
    ir_unit *ir = state->ir;
    region_plan *plan = &state->plan->regions[part->number];
    candidate *forms = &state->candidates[part->number];
    *plan = (region_plan){part, only_computes_state(ir, part->function), .function = part->function,
                          .layout = {1, 1, 1}};
    plan->is_long = ir_instruction_count(part->function) > LONG_REGION;
    forms->plan = plan;
    if (plan->runs_once)
        return;

    forms->whole = cfg_build(ir, part->function);
    if (!state->plan->simd.quick && !sub_groups_take_turns(part->function))
        forms->whole = find_guards(state, plan, forms->whole);
    forms->interior = forms->whole;
    forms->lanes = forms->interior_lanes = form_for_lanes(state, forms, forms->whole);
    if (plan->guards.count) {
        forms->interior = cfg_build(ir, guards_assume(ir, plan->function, &plan->guards));
        forms->interior_lanes = form_for_lanes(state, forms, forms->interior);
    }
}

static bool has_unbounded_work(LLVMValueRef function, arena *memory)
{
    IR_EACH_IN_FUNCTION (instruction, function) {
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || ir_calls(instruction, SIMD_LANEWISE) || fault_is_call(instruction) ||
            ir_calls(instruction, WEFT_FIND_OBJECT_SYMBOL))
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

static void find_extent(group_plan *plan)
{
    const item *work = plan->split->work;
    const uint32_t *size = work->local_size, width = work->kernel->sub_group_size;
    uint32_t by_sub_groups[] = {width, width ? divide_up(size[0] * size[1] * size[2], width) : 0,
                                1};
    memcpy(plan->extent, width ? by_sub_groups : size, sizeof plan->extent);
}

// Returns a bit for each departure that would change a region with a fair share of the time.
static unsigned decide(planner *state)
{
    group_plan *plan = state->plan;
    const verdict *verdicts = planner_choose_widths(state);
    describe_memory_order(plan);

    unsigned main = 0, departures = 0;
    for (unsigned i = 0; i < plan->split->regions.count; i++) {
        region_plan *part = &plan->regions[i];
        part->layout = (simd_layout){verdicts[i].width, 1, 1};
        part->interior = part->edge = NULL;
        part->is_batched = part->blocks_overlap = false;
        part->scalar_reason = verdicts[i].scalar_reason;
        part->rejected = verdicts[i].rejected;
        unsigned own = planner_lay_out(state, &state->candidates[i]) | verdicts[i].is_close
                                                                           << DEPARTURE_OTHER_WIDTH;
        if (verdicts[i].cycles >= fair_share * plan->item_cost)
            departures |= own;
        if (verdicts[i].cycles > verdicts[main].cycles)
            main = i;
    }
    plan->main_layout = plan->regions[main].layout;
    plan->scalar_reason = verdicts[main].scalar_reason;
    return departures;
}

group_plan *plan_groups(const partition *split, bool keep_scalar)
{
    const item *work = split->work;
    ir_unit *ir = work->ir;
    group_plan *plan = ARENA_NEW(ir->memory, group_plan, 1);
    *plan = (group_plan){split, .row_dimension = 1, .outer_dimension = 2, .schedule_count = 1};
    if (work->bundle) {
        plan->lane_dimension = 1;
        plan->row_dimension = 0;
    }
    find_extent(plan);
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
    unsigned departures = decide(&state);
    if (!plan->simd.quick && !work->facts->forced_width)
        for (departure each = DEPARTURE_OTHER_WIDTH; each <= DEPARTURE_SMALLER_BLOCK; each++)
            if (departures >> each & 1)
                plan->departures[plan->schedule_count++] = each;
    plan->departs = plan->departures[work->facts->schedule % plan->schedule_count];
    if (plan->departs)
        decide(&state);
    sub_groups_plan_turns(plan);
    return plan;
}
