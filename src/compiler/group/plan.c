#include "compiler/group/plan.h"

#include "base/numbers.h"
#include "compiler/group/cost.h"
#include "compiler/group/sub_groups.h"
#include "compiler/group/walks.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/checks.h"

enum {
    LANE_BYTES = 4,
    SPARE_REGISTERS = 4, // for what one iteration computes
    MAX_BLOCK_INSTRUCTIONS =
        2400, // beyond which more parts cost compile time and instruction cache
    MAX_BLOCK_SCRATCH = 32 * 1024, // bytes of private arrays, so that they stay in the first cache
    MAX_SMALL_SLOT = 256 * 1024,   // bytes: scratch memory then is a small object
    MAX_DIVERGENT_PARTS = 4,       // whose lanes all wait for the slowest
    MAX_PAIRED_INSTRUCTIONS = 4000,
    MAX_SHORT_ROW = 32,     // items
    MIN_LATENCY_BOUND = 24, // instructions: shorter code overlaps with the next vector's anyway
};

// Vectors must promise a clear gain, since the estimates are rough.
static const double required_gain = 0.85;
static const double half_width_slack = 1.3;
// A value that fills a register by itself takes one for each component when it is widened.
static const double spill_factor = 1.5;

// One region, with the forms of its function that the choices are judged on.
typedef struct candidate {
    region_plan *plan;
    const cfg *whole, *lanes;             // for any item: as it is, and with its vector types split
    const cfg *interior, *interior_lanes; // likewise, where all guards hold
} candidate;

typedef struct verdict {
    unsigned width;
    double cycles;
    const char *scalar_reason;
    const shapes *rejected;
} verdict;

typedef struct planner {
    group_plan *plan;
    const item *work;
    ir_unit *ir;
    bool keep_scalar;
    candidate *candidates; // by region
} planner;

typedef enum block_view {
    ONE_ROW,
    SEVERAL_ROWS,
    ACROSS_ROWS, // with the rows in the place of lanes
} block_view;

static shapes *analyse(const planner *state, const cfg *graph, unsigned lane_dimension,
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

static bool admits_one_item(const region_plan *plan, unsigned dimension)
{
    VECTOR_EACH (rule, &plan->guards)
        if (rule->holds == LLVMIntEQ && rule->dimension == dimension)
            return true;
    return false;
}

static unsigned natural_width(const planner *state, unsigned dimension)
{
    unsigned width = state->ir->cpu->vector_bytes / LANE_BYTES,
             size = state->work->local_size[dimension];
    while (size && width / 2 >= size)
        width /= 2;
    return width;
}

static const char *obstacle(const planner *state, const candidate *forms, const shapes *known,
                            unsigned dimension)
{
    if (state->keep_scalar)
        return "optimisation is off";
    if (state->work->local_size[dimension] == 1)
        return "the local size is one, and the kernel depends on its groups";
    if (item_knows(state->work, VARIANT_FEW_ITEMS) && !state->plan->bounded)
        return "there are too few items to fill the lanes of every core";
    if (admits_one_item(forms->plan, dimension))
        return "only one item of each row does anything";
    if (cost_traits(known, 1).waits_in_loop)
        return "a loop on an atomic may wait for another item";
    return NULL;
}

static const char *why_scalar_is_cheaper(vector_cost cost)
{
    if (2 * cost.serial_cycles > cost.cycles)
        return "lanes would mostly take turns at atomics or calls";
    if (2 * cost.sparse_cycles > cost.cycles)
        return "gathers and scatters would cost more than lanes save";
    return "the kernel's own vector types fill the registers";
}

static bool has_register_sized_values(const ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind) &&
            ir_size(ir, LLVMTypeOf(instruction)) >= ir->cpu->vector_bytes &&
            LLVMGetVectorSize(LLVMTypeOf(instruction)) >= 8)
            return true;
    return false;
}

static verdict judge(const planner *state, const candidate *forms, unsigned dimension)
{
    unsigned forced = state->work->facts->forced_width, size = state->work->local_size[dimension];
    unsigned width =
        forced > 1 ? (unsigned)min_u64(forced, SIMD_MAX_WIDTH) : natural_width(state, dimension);
    const shapes *known = analyse(state, forms->interior_lanes, dimension, ONE_ROW);
    vector_cost vector = cost_of_vector(known, width);
    // Code that is mostly 64 bits wide fills the registers with half the lanes.
    if (!forced && width * sizeof(double) > state->ir->cpu->vector_bytes && width > 2) {
        vector_cost half = cost_of_vector(known, width / 2);
        if (!vector.sparse_cycles && !vector.serial_cycles &&
            half.cycles < half_width_slack * vector.cycles) {
            width /= 2;
            vector = half;
        }
    }
    double vector_cycles = vector.cycles * (size ? (double)round_up(size, width) / size : 1);
    if (forced > 1)
        return (verdict){.width = width, .cycles = vector_cycles};

    const char *reason = forced ? "WEFT_WIDTH is 1" : obstacle(state, forms, known, dimension);
    if (has_register_sized_values(state->ir, forms->whole->function))
        vector_cycles *= spill_factor;
    double scalar_cycles = cost_of_scalar(state->ir, forms->interior, known);
    if (!reason && vector_cycles > required_gain * scalar_cycles)
        reason = why_scalar_is_cheaper(vector);
    if (admits_one_item(forms->plan, dimension))
        scalar_cycles /= LOOP_WEIGHT;
    return reason ? (verdict){1, scalar_cycles, reason, known}
                  : (verdict){.width = width, .cycles = vector_cycles};
}

// Returns a verdict for each region, and their total cost.
static double judge_all(const planner *state, unsigned dimension, verdict *verdicts)
{
    double total = 0;
    VECTOR_EACH (part, &state->plan->split->regions) {
        const candidate *forms = &state->candidates[(*part)->number];
        verdict *own = &verdicts[(*part)->number];
        *own = forms->plan->runs_once ? (verdict){1, 0, "no item has work of its own", NULL}
                                      : judge(state, forms, dimension);
        for (unsigned depth = (*part)->start ? min_u64(cfg_depth((*part)->start), 2) : 0; depth > 0;
             depth--)
            own->cycles *= LOOP_WEIGHT;
        total += own->cycles;
    }
    return total;
}

static bool uses_second_dimension(const item *work)
{
    return work->local_size[1] != 1 &&
           (ir_is_used(LLVMGetParam(work->function, ITEM_LOCAL_ID + 1)) ||
            !checks_use_alone(LLVMGetParam(work->function, ITEM_GLOBAL_ID + 1)));
}

// Kernels that call dimension 0 the row have their contiguous accesses along dimension 1.
static verdict *choose_lane_dimension(planner *state)
{
    group_plan *plan = state->plan;
    unsigned count = plan->split->regions.count;
    verdict *first = ARENA_NEW(state->ir->memory, verdict, count),
            *second = ARENA_NEW(state->ir->memory, verdict, count);
    plan->item_cost = judge_all(state, 0, first);
    plan->row_dimension = 1;
    if (!uses_second_dimension(state->work))
        return first;
    double other_cost = judge_all(state, 1, second);
    if (other_cost > required_gain * required_gain * plan->item_cost)
        return first;
    plan->item_cost = other_cost;
    plan->lane_dimension = 1;
    plan->row_dimension = 0;
    return second;
}

// How many parts would hide each other's latency without running out of registers.
static unsigned choose_part_count(const planner *state, region_traits traits, unsigned width)
{
    unsigned wanted = 1;
    if (traits.rows_share_loads)
        wanted = 8;
    else if (traits.instructions >= MIN_LATENCY_BOUND)
        wanted = min_u64(max_u64((unsigned)(1.5 * traits.latency_ratio), 2), 8);
    if (traits.has_loop) {
        unsigned spare = state->ir->cpu->vector_registers - SPARE_REGISTERS;
        wanted = min_u64(spare / max_u64(traits.loop_registers, 1),
                         traits.has_divergent_loop ? MAX_DIVERGENT_PARTS
                         : traits.rows_share_loads ? SIMD_MAX_PARTS
                                                   : 8);
    }
    unsigned parts = 1;
    // A long chain in a loop gains enough from a second to pay for the code.
    if (traits.has_loop && traits.latency_ratio > 0.5 &&
        traits.instructions <= MAX_PAIRED_INSTRUCTIONS && wanted >= 2 && !state->work->slot_bytes)
        parts = 2;
    while (2 * parts <= wanted && 2 * parts * traits.instructions <= MAX_BLOCK_INSTRUCTIONS &&
           (state->work->has_barriers ||
            2 * parts * width * state->work->slot_bytes <= MAX_BLOCK_SCRATCH))
        parts *= 2;
    return parts;
}

// The largest power of two, up to `wanted`, of `unit`s that fit a dimension without a remainder.
static unsigned fit(const planner *state, unsigned dimension, unsigned unit, unsigned wanted)
{
    unsigned size = state->work->local_size[dimension];
    while (size && wanted > 1 && size / unit % wanted)
        wanted /= 2;
    return size && size < unit ? 1 : wanted;
}

// Tries to improve a block of one row, whose shapes and traits are known, by giving it more.
static void add_rows(const planner *state, region_plan *plan, region_traits alone, bool walks)
{
    const group_plan *group = state->plan;
    simd_layout *layout = &plan->layout;
    shapes *by_rows = analyse(state, plan->interior->graph, group->lane_dimension, SEVERAL_ROWS);
    by_rows->across_rows = analyse(state, plan->interior->graph, group->row_dimension, ACROSS_ROWS);
    region_traits traits = cost_traits(by_rows, layout->width);
    if (traits.divergent_branches > alone.divergent_branches || (walks && !traits.rows_share_loads))
        return;

    unsigned parts = choose_part_count(state, traits, layout->width), most_rows = 8;
    if (traits.transposes && layout->width > 1 && !walks &&
        layout->width * traits.instructions <= MAX_BLOCK_INSTRUCTIONS) {
        parts = most_rows = min_u64(layout->width, SIMD_MAX_PARTS);
        layout->columns = 1;
    } else if (traits.has_divergent_loop || walks) {
        // Neighbours in two dimensions are likelier to loop alike than a long run in one.
        layout->columns = 1;
    } else if (traits.rows_share_loads) {
        layout->columns =
            fit(state, group->lane_dimension, layout->width, parts >= 8 ? parts / 4 : 1);
    } else if (group->simd.has_short_rows && !traits.has_loop &&
               4 * traits.instructions < MAX_BLOCK_INSTRUCTIONS) {
        parts = max_u64(parts, 4);
    }
    layout->rows = fit(state, group->row_dimension, 1,
                       min_u64(max_u64(parts / layout->columns, 1), most_rows));
    if (layout->rows > 1)
        plan->interior = by_rows;
}

static void shape_block(const planner *state, region_plan *plan, const cfg *graph, bool walks)
{
    simd_layout *layout = &plan->layout;
    plan->interior = analyse(state, graph, state->plan->lane_dimension, ONE_ROW);
    region_traits traits = cost_traits(plan->interior, layout->width);
    traits.rows_share_loads = false;
    // Each lane of a walk is a stream of its own, and more would thrash the caches.
    unsigned parts = walks ? 1 : choose_part_count(state, traits, layout->width);
    layout->columns = fit(state, state->plan->lane_dimension, layout->width, parts);
    if (uses_second_dimension(state->work))
        add_rows(state, plan, traits, walks);
}

static bool has_guard(const region_plan *plan, unsigned dimension)
{
    VECTOR_EACH (rule, &plan->guards)
        if (rule->dimension == dimension)
            return true;
    return false;
}

static bool divides(const planner *state, unsigned dimension, unsigned count)
{
    unsigned size = state->work->local_size[dimension];
    return count == 1 || (size && size % count == 0);
}

// Whether whole blocks are sure to cover the group.
static bool needs_no_edge(const planner *state, const region_plan *plan)
{
    return !plan->guards.count &&
           divides(state, state->plan->lane_dimension, plan->layout.width * plan->layout.columns) &&
           divides(state, state->plan->row_dimension, plan->layout.rows);
}

static void lay_out_lanes(const planner *state, const candidate *forms)
{
    region_plan *plan = forms->plan;
    unsigned dimension = state->plan->lane_dimension, size = state->work->local_size[dimension];
    if (!state->plan->simd.quick && (!size || size >= plan->layout.width)) {
        const cfg *unrolled =
            walks_unroll(state->ir, analyse(state, forms->interior_lanes, dimension, ONE_ROW));
        shape_block(state, plan, unrolled ? unrolled : forms->interior_lanes, unrolled);
    }
    plan->has_edge = !plan->interior || !needs_no_edge(state, plan);
    if (plan->has_edge)
        plan->edge = analyse(state, forms->lanes, dimension, ONE_ROW);
    plan->edge_is_masked =
        has_guard(plan, dimension) || !divides(state, dimension, plan->layout.width);
}

// Items that keep to their own vector types can still run a few at a time.
static void lay_out_single_items(const planner *state, const candidate *forms)
{
    region_plan *plan = forms->plan;
    plan->has_edge = true;
    if (state->plan->simd.quick || state->work->facts->forced_width || forms->lanes == forms->whole)
        return;
    shape_block(state, plan, forms->interior, false);
    if (plan_block_items(plan->layout) == 1 || cost_traits(plan->interior, 1).waits_in_loop) {
        plan->interior = NULL;
        plan->layout = (simd_layout){1, 1, 1};
    }
    plan->has_edge = !plan->interior || !needs_no_edge(state, plan);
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
    const verdict *verdicts = choose_lane_dimension(&state);

    uint32_t row = work->local_size[plan->lane_dimension];
    plan->simd.row_items = work->ignores_groups || work->merges_groups ? UINT32_MAX : row;

    plan->simd.has_short_rows =
        row && row <= MAX_SHORT_ROW && work->local_size[plan->row_dimension] > 1;

    plan->simd.exceeds_caches = item_knows(work, VARIANT_STREAMING);

    unsigned main = 0;
    for (unsigned i = 0; i < split->regions.count; i++) {
        plan->regions[i].layout.width = verdicts[i].width;
        plan->regions[i].scalar_reason = verdicts[i].scalar_reason;
        plan->regions[i].rejected = verdicts[i].rejected;
        if (verdicts[i].width > 1)
            lay_out_lanes(&state, &state.candidates[i]);
        else if (!plan->regions[i].runs_once)
            lay_out_single_items(&state, &state.candidates[i]);
        if (verdicts[i].cycles > verdicts[main].cycles)
            main = i;
    }
    plan->main_layout = plan->regions[main].layout;
    plan->scalar_reason = verdicts[main].scalar_reason;
    return plan;
}
