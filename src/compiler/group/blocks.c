// Chooses how many vectors, in how many rows, a region runs together, and what code its edges need.
#include "base/numbers.h"
#include "compiler/group/planner.h"
#include "compiler/group/traits.h"
#include "compiler/group/walks.h"

enum {
    SPARE_REGISTERS = 4, // for what one iteration computes
    // Beyond this, more parts cost too much compile time and instruction cache.
    MAX_BLOCK_INSTRUCTIONS = 2400,
    MAX_PAIRED_INSTRUCTIONS = 4000,
    MAX_BLOCK_SCRATCH = 32 * 1024, // bytes of private arrays, so that they stay in the first cache
    MAX_DIVERGENT_PARTS = 4,       // whose lanes all wait for the slowest
    MIN_LATENCY_BOUND = 24, // instructions: shorter code overlaps with the next vector's anyway
};

// Low, because the time to issue also counts code that a loop hardly ever runs.
static const double min_paired_latency_ratio = 0.2;

// With barriers every item has its own private arrays anyway.
static bool scratch_fits(const planner *state, unsigned items)
{
    return state->work->has_barriers || items * state->work->slot_bytes <= MAX_BLOCK_SCRATCH;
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
    if (traits.has_loop && traits.latency_ratio > min_paired_latency_ratio &&
        traits.instructions <= MAX_PAIRED_INSTRUCTIONS && wanted >= 2 &&
        scratch_fits(state, 2 * width))
        parts = 2;
    while (2 * parts <= wanted && 2 * parts * traits.instructions <= MAX_BLOCK_INSTRUCTIONS &&
           scratch_fits(state, 2 * parts * width))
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
    shapes *by_rows =
        planner_analyse(state, plan->interior->graph, group->lane_dimension, SEVERAL_ROWS);
    by_rows->across_rows =
        planner_analyse(state, plan->interior->graph, group->row_dimension, ACROSS_ROWS);
    region_traits traits = traits_of(by_rows, layout->width);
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
    plan->interior = planner_analyse(state, graph, state->plan->lane_dimension, ONE_ROW);
    region_traits traits = traits_of(plan->interior, layout->width);
    traits.rows_share_loads = false;
    // Each lane of a walk is a stream of its own, and more would thrash the caches.
    unsigned parts = walks ? 1 : choose_part_count(state, traits, layout->width);
    layout->columns = fit(state, state->plan->lane_dimension, layout->width, parts);
    if (planner_uses_second_dimension(state->work))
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
    return count <= 1 || (size && size % count == 0);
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
        const cfg *unrolled = walks_unroll(
            state->ir, planner_analyse(state, forms->interior_lanes, dimension, ONE_ROW));
        shape_block(state, plan, unrolled ? unrolled : forms->interior_lanes, unrolled);
    }
    plan->has_edge = !plan->interior || !needs_no_edge(state, plan);
    if (plan->has_edge)
        plan->edge = planner_analyse(state, forms->lanes, dimension, ONE_ROW);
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
    if (plan_block_items(plan->layout) == 1 || traits_of(plan->interior, 1).waits_in_loop) {
        plan->interior = NULL;
        plan->layout = (simd_layout){1, 1, 1};
    }
    plan->has_edge = !plan->interior || !needs_no_edge(state, plan);
}

void planner_lay_out(const planner *state, const candidate *forms)
{
    if (forms->plan->layout.width > 1)
        lay_out_lanes(state, forms);
    else if (!forms->plan->runs_once)
        lay_out_single_items(state, forms);
}
