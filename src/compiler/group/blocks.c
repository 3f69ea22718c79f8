// Chooses how many vectors, in how many rows, a region runs together, and what code its edges need.
#include "base/numbers.h"
#include "compiler/group/batches.h"
#include "compiler/group/planner.h"
#include "compiler/group/row_wise.h"
#include "compiler/group/sub_groups.h"
#include "compiler/group/throughput.h"
#include "compiler/group/traits.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/effects.h"

enum {
    SPARE_REGISTERS = 4, // for what one iteration computes
    // Beyond this, more parts cost too much compile time and instruction cache.
    MAX_BLOCK_INSTRUCTIONS = 2400,
    MAX_STRAIGHT_INSTRUCTIONS = 400, // without a loop, where the gain is smaller
    MAX_INTERLEAVED_INSTRUCTIONS = 8000,
    MAX_BLOCK_SCRATCH = 32 * 1024, // bytes of private arrays, so that they stay in the first cache
    MAX_DIVERGENT_PARTS = 4,       // whose lanes all wait for the slowest
    MAX_INTERLEAVED_PARTS = 8,
    MAX_SPILLING_PARTS = 4, // beyond which what a loop carries must stay in registers
    FIT_SHARE = 8,          // the edge may be left with one part in so many
    BATCH_SIZES = 4,        // 8, 4, 2 and 1
    MAX_MODELLED_INSTRUCTIONS = 6000,
    MAX_ACCESS_PAIRS = 1024,
    MIN_LATENCY_BOUND = 24, // instructions: shorter code overlaps with the next vector's anyway
};

// A smaller block, or another order, must promise this much.
static const double required_relief = 0.92;
// Interleaving must promise this much to pay for its spills.
static const double min_latency_ratio = 1.2;

// With barriers every item has its own private arrays anyway.
static bool scratch_fits(const planner *state, unsigned items)
{
    return state->work->has_barriers || items * state->work->slot_bytes <= MAX_BLOCK_SCRATCH;
}

// A spilled value costs a store and a load, which run beside a chain that leaves the CPU idle.
static unsigned parts_to_hide_latency(const planner *state, region_traits traits, unsigned width)
{
    unsigned parts = 1;
    while (parts < MAX_INTERLEAVED_PARTS && traits.latency_ratio > parts * min_latency_ratio &&
           parts * traits.carried_registers * (parts < MAX_SPILLING_PARTS ? 1 : 2) <=
               state->ir->cpu->vector_registers &&
           2 * parts * traits.instructions <= MAX_INTERLEAVED_INSTRUCTIONS &&
           scratch_fits(state, 2 * parts * width))
        parts *= 2;
    return parts;
}

// As many parts as have room in the registers, or more if that leaves latency to hide.
static unsigned choose_part_count(const planner *state, region_traits traits, unsigned width)
{
    unsigned wanted = 1;
    if (traits.rows_share_loads)
        wanted = 8;
    else if (traits.instructions >= MIN_LATENCY_BOUND)
        wanted = min_u64(max_u64((unsigned)traits.latency_ratio, 2), 8);
    if (traits.tests_each_row)
        wanted = max_u64(wanted, 4);
    if (traits.has_loop) {
        unsigned spare = state->ir->cpu->vector_registers - SPARE_REGISTERS;
        wanted = min_u64(spare / max_u64(traits.loop_registers, 1),
                         traits.has_divergent_loop ? MAX_DIVERGENT_PARTS
                         : traits.rows_share_loads ? SIMD_MAX_PARTS
                                                   : 8);
    }
    unsigned most = traits.has_loop || traits.rows_share_loads ? MAX_BLOCK_INSTRUCTIONS
                                                               : MAX_STRAIGHT_INSTRUCTIONS;
    unsigned parts = traits.has_loop ? parts_to_hide_latency(state, traits, width) : 1;
    while (2 * parts <= wanted && 2 * parts * traits.instructions <= most &&
           scratch_fits(state, 2 * parts * width))
        parts *= 2;
    return parts;
}

// The largest power of two, up to `wanted`, of `unit`s that leaves little of a dimension over.
static unsigned fit(const planner *state, unsigned dimension, unsigned unit, unsigned wanted)
{
    unsigned size = state->plan->extent[dimension];
    if (dimension == 0 && state->work->row_length)
        size = state->work->row_length;
    while (size && wanted > 1 && size / unit % wanted * FIT_SHARE > size / unit)
        wanted /= 2;
    return size && size < unit ? 1 : wanted;
}

// Tries to improve a block of one row, whose shapes and traits are known, by giving it more.
// Returns whether its rows are there to be transposed.
static bool add_rows(const planner *state, region_plan *plan, region_traits alone, bool is_row_wise)
{
    const group_plan *group = state->plan;
    simd_layout *layout = &plan->layout;
    shapes *by_rows =
        planner_analyse(state, plan->interior->graph, group->lane_dimension, SEVERAL_ROWS);
    by_rows->across_rows =
        planner_analyse(state, plan->interior->graph, group->row_dimension, ACROSS_ROWS);
    region_traits traits = traits_of(by_rows, layout->width);
    if (traits.divergent_branches > alone.divergent_branches ||
        (is_row_wise && !traits.rows_share_loads))
        return false;

    unsigned parts = choose_part_count(state, traits, layout->width), most_rows = 8;
    if (traits.transposes && layout->width > 1 && !is_row_wise &&
        layout->width * traits.instructions <= MAX_BLOCK_INSTRUCTIONS) {
        parts = most_rows = min_u64(layout->width, SIMD_MAX_PARTS);
        layout->columns = 1;
    } else if (traits.has_divergent_loop || is_row_wise) {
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
    return layout->rows > 1 && traits.transposes;
}

// Where the block would spill, tries it with fewer vectors, and with its results made in batches.
static void relieve_registers(region_plan *plan, const cfg_loop *hottest)
{
    const shapes *known = plan->interior;
    ir_values orders[1 + BATCH_SIZES] = {throughput_code(known, hottest)};
    throughput first = throughput_of(known, &orders[0], plan->layout);
    if (!first.spills || orders[0].count > MAX_MODELLED_INSTRUCTIONS)
        return;
    for (unsigned i = 0; i < BATCH_SIZES; i++)
        orders[1 + i] = batches_order(known, &orders[0], 8 >> i);

    simd_layout largest = plan->layout, layout = largest;
    double to_beat = required_relief * first.cycles;
    const ir_values *best = orders;
    for (const ir_values *order = orders; order <= orders + BATCH_SIZES; order++) {
        for (layout.columns = largest.columns; order->count && layout.columns;
             layout.columns /= 2) {
            for (layout.rows = largest.rows; layout.rows; layout.rows /= 2) {
                double cycles = throughput_of(known, order, layout).cycles;
                if (cycles >= to_beat)
                    continue;
                to_beat = required_relief * cycles;
                plan->layout = layout;
                best = order;
            }
        }
    }
    if (best == orders)
        return;
    batches_apply(best);
    *known->access_plans = (map){0};
    plan->is_batched = true;
}

// Returns a bit for each departure that could be made, and makes the plan's if it is one of them.
static unsigned depart(const planner *state, region_plan *plan, region_traits traits)
{
    simd_layout *layout = &plan->layout;
    unsigned parts = layout->columns * layout->rows;
    bool has_work = traits.has_loop || traits.instructions >= MIN_LATENCY_BOUND;
    bool may_grow = has_work && 2 * parts <= SIMD_MAX_PARTS &&
                    2 * parts * traits.instructions <= MAX_INTERLEAVED_INSTRUCTIONS &&
                    scratch_fits(state, 2 * plan_block_items(*layout)) &&
                    fit(state, state->plan->lane_dimension, layout->width, 2 * layout->columns) >
                        layout->columns;
    bool may_shrink = has_work && parts > 1;
    if (may_grow && state->plan->departs == DEPARTURE_LARGER_BLOCK)
        layout->columns *= 2;
    if (may_shrink && state->plan->departs == DEPARTURE_SMALLER_BLOCK)
        *(layout->columns > 1 ? &layout->columns : &layout->rows) /= 2;
    return may_grow << DEPARTURE_LARGER_BLOCK | may_shrink << DEPARTURE_SMALLER_BLOCK;
}

static unsigned shape_block(const planner *state, region_plan *plan, const cfg *graph,
                            bool is_row_wise)
{
    simd_layout *layout = &plan->layout;
    plan->interior = planner_analyse(state, graph, state->plan->lane_dimension, ONE_ROW);
    region_traits traits = traits_of(plan->interior, layout->width);
    traits.rows_share_loads = false;
    // Each lane of a row-wise access is a stream of its own, and more would thrash the caches.
    unsigned parts = is_row_wise ? 1 : choose_part_count(state, traits, layout->width);
    layout->columns = fit(state, state->plan->lane_dimension, layout->width, parts);
    unsigned rows = state->plan->row_dimension;
    bool transposes = planner_uses_dimension(state, rows) && !plan_steps_along(plan, rows) &&
                      add_rows(state, plan, traits, is_row_wise);
    if (layout->width > 1 && !is_row_wise && !transposes)
        relieve_registers(plan, traits.hottest);
    plan->fallback =
        plan->interior->may_give_up
            ? planner_analyse(state, graph, state->plan->lane_dimension, ONE_ROW_SURELY)
            : NULL;
    return depart(state, plan, traits);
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
    unsigned size = state->plan->extent[dimension];
    return count <= 1 || (size && size % count == 0);
}

static bool fills_its_vectors(const planner *state, unsigned width)
{
    const uint32_t *size = state->work->local_size;
    if (state->work->kernel->sub_group_size)
        return size[0] && size[0] * size[1] * size[2] % state->work->kernel->sub_group_size == 0;
    return divides(state, state->plan->lane_dimension, width);
}

// Whether whole blocks are sure to cover the group.
static bool needs_no_edge(const planner *state, const region_plan *plan)
{
    return !plan->guards.count && fills_its_vectors(state, plan->layout.width) &&
           divides(state, state->plan->lane_dimension, plan->layout.width * plan->layout.columns) &&
           divides(state, state->plan->row_dimension, plan->layout.rows);
}

// Whether the region only stores, and nowhere that it loads from.
static bool is_idempotent(const ir_unit *ir, LLVMValueRef function)
{
    ir_values loads = {0}, stores = {0};
    IR_EACH_IN_FUNCTION (each, function) {
        if (!ir_is_plain_access(each)) {
            if (bridge_has_effects(each) || bridge_reads_memory(each))
                return false;
        } else if (!ir_metadata(ir, each, "invariant.load")) {
            ir_values *accesses = LLVMIsALoadInst(each) ? &loads : &stores;
            VECTOR_PUSH(ir->memory, accesses, each);
        }
    }
    if ((uint64_t)loads.count * stores.count > MAX_ACCESS_PAIRS)
        return false;
    VECTOR_EACH (store, &stores)
        VECTOR_EACH (load, &loads)
            if (!alias_are_apart(ir, *store, *load))
                return false;
    return true;
}

static unsigned lay_out_lanes(const planner *state, const candidate *forms)
{
    region_plan *plan = forms->plan;
    unsigned dimension = state->plan->lane_dimension, size = state->plan->extent[dimension];
    unsigned departures = 0;
    if (!state->plan->simd.quick && !sub_groups_take_turns(plan->function) &&
        (!size || size >= plan->layout.width)) {
        const cfg *unrolled = row_wise_unroll(
            state->ir, planner_analyse(state, forms->interior_lanes, dimension, ONE_ROW));
        departures =
            shape_block(state, plan, unrolled ? unrolled : forms->interior_lanes, unrolled);
    }
    plan->has_edge = !plan->interior || !needs_no_edge(state, plan);
    if (plan->has_edge) {
        shapes *edge = planner_analyse(state, forms->lanes, dimension, ONE_ROW_SURELY);
        // The edge of a long region would take longer to compile well than it ever runs.
        edge->is_quick |= plan->interior && plan->is_long;
        plan->edge = edge;
    }
    // Programs pass one buffer as both a `restrict` input and output, to work in place.
    plan->blocks_overlap =
        plan->interior && plan->has_edge && !state->work->kernel->sub_group_size &&
        !effects_restricted_may_overlap(state->work) && is_idempotent(state->ir, plan->function);
    plan->edge_is_masked =
        has_guard(plan, dimension) || !fills_its_vectors(state, plan->layout.width);
    return departures;
}

// Items that keep to their own vector types can still run a few at a time.
static void lay_out_single_items(const planner *state, const candidate *forms)
{
    region_plan *plan = forms->plan;
    plan->has_edge = true;
    if (state->plan->simd.quick || state->work->facts->forced_width || !forms->has_own_vectors ||
        plan_steps_along(plan, state->plan->lane_dimension))
        return;
    shape_block(state, plan, forms->interior, false);
    if (plan_block_items(plan->layout) == 1 || traits_of(plan->interior, 1).waits_in_loop) {
        plan->interior = NULL;
        plan->layout = (simd_layout){1, 1, 1};
    }
    plan->has_edge = !plan->interior || !needs_no_edge(state, plan);
}

unsigned planner_lay_out(const planner *state, const candidate *forms)
{
    if (forms->plan->layout.width > 1)
        return lay_out_lanes(state, forms);
    if (!forms->plan->runs_once)
        lay_out_single_items(state, forms);
    return 0;
}
