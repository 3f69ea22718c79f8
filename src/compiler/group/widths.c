// Chooses the dimension along which lanes lie, and each region's width or reason to stay scalar.
#include "base/numbers.h"
#include "compiler/group/cost.h"
#include "compiler/group/planner.h"
#include "compiler/group/traits.h"
#include "compiler/simd/access.h"

#include <math.h>

enum {
    LANE_BYTES = 4,
    FEW_ITEMS_SHARE = 16,       // one item in so many is taken to pass a guard that few do
    LONG_ROW = 1 << 16,         // a flat range that is folded into such rows may have only one
    MAX_LANE_SCRATCH = 1 << 20, // bytes of private arrays, of which each lane needs a copy
};

// Vectors must promise a clear gain, since the estimates are rough.
static const double required_gain = 0.85;
static const double half_width_slack = 1.3;
// At half the width, 32-bit code takes twice the registers for each item, and 64-bit code as many.
static const double most_half_empty = 1.7;
static const double wider_gain = 0.75;
// Between lanes and scalar code, an estimate may well be off by this factor.
static const double uncertainty = 2.2;
// A value that fills a register by itself takes one for each component when it is widened.
static const double spill_factor = 1.5;

static const char may_wait[] = "a loop on an atomic may wait for another item";

static bool admits_one_item(const region_plan *plan, unsigned dimension)
{
    VECTOR_EACH (rule, &plan->guards)
        if (guard_admits_one_item(rule, dimension))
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

static const char *obstacle(const planner *state, const candidate *forms, unsigned dimension)
{
    if (state->keep_scalar)
        return "optimisation is off";
    if (state->plan->simd.quick && forms->plan->is_long)
        return "quick code of this length compiles several times faster without vectors";
    if (state->work->local_size[dimension] == 1)
        return "the local size is one, and the kernel depends on its groups";
    if (item_knows(state->work, VARIANT_FEW_ITEMS) && !state->plan->bounded)
        return "there are too few items to fill the lanes of every core";
    if (admits_one_item(forms->plan, dimension))
        return "only one item of each row does anything";
    if (plan_steps_along(forms->plan, dimension))
        return "only items whose id has a certain remainder do anything";
    if (state->work->slot_bytes > MAX_LANE_SCRATCH && !state->work->has_barriers)
        return "the private arrays are too large to have a copy in each lane";
    return NULL;
}

static const char *why_scalar_is_cheaper(const candidate *forms, vector_cost cost)
{
    double most = fmax(cost.sparse_cycles, fmax(cost.atomic_cycles, cost.call_cycles));
    if (most < cost.cycles / 4)
        return forms->has_own_vectors ? "the kernel's own vector types already fill the registers"
                                      : "its operations are hardly faster in lanes";
    if (most == cost.sparse_cycles)
        return "gathers and scatters would cost more than lanes save";
    return most == cost.atomic_cycles
               ? "lanes would mostly take turns at atomic or volatile accesses"
               : "lanes would mostly take turns at calls or 64-bit divisions";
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

static bool has_narrow_accesses(const shapes *known)
{
    IR_EACH_IN_FUNCTION (access, known->graph->function)
        if (access_plan_of(known, access) &&
            ir_size(known->ir, ir_accessed_type(access)) < LANE_BYTES)
            return true;
    return false;
}

// Code that is mostly 64 bits wide fills the registers with half the natural number of lanes, and
// code on bytes needs four times as many.
static unsigned cheapest_width(const planner *state, const shapes *known, unsigned dimension,
                               vector_cost *cost)
{
    unsigned width = natural_width(state, dimension), size = state->work->local_size[dimension];
    *cost = cost_of_vector(known, width);
    if (cost->sparse_cycles || cost->atomic_cycles || cost->call_cycles)
        return width;
    if (width * sizeof(double) > state->ir->cpu->vector_bytes && width > 2) {
        vector_cost half = cost_of_vector(known, width / 2);
        if (half.registers < most_half_empty * cost->registers &&
            half.cycles < half_width_slack * cost->cycles) {
            *cost = half;
            return width / 2;
        }
    }
    while (!state->plan->simd.quick && has_narrow_accesses(known) &&
           width < state->ir->cpu->vector_bytes && size % (2 * width) == 0) {
        vector_cost wider = cost_of_vector(known, 2 * width);
        if (wider.cycles > wider_gain * cost->cycles)
            break;
        *cost = wider;
        width *= 2;
    }
    return width;
}

// Zero if there is no telling.
static unsigned expected_size(const item *work, unsigned dimension)
{
    if (work->local_size[dimension] || work->row_length || dimension > 1)
        return work->local_size[dimension];
    return item_knows(work, VARIANT_SHORT_0 << dimension) ? VARIANT_SHORT_SIZE / 2 : 0;
}

static verdict judge(const planner *state, const candidate *forms, unsigned dimension)
{
    unsigned forced = state->work->facts->forced_width,
             size = expected_size(state->work, dimension);
    const shapes *known = planner_analyse(state, forms->interior_lanes, dimension, ONE_ROW);
    unsigned width = state->work->kernel->sub_group_size;
    if (width)
        return (verdict){width, .cycles = cost_of_vector(known, width).cycles};
    vector_cost vector;
    width = cheapest_width(state, known, dimension, &vector);
    if (forced > 1) {
        width = min_u64(forced, SIMD_MAX_WIDTH);
        vector = cost_of_vector(known, width);
    }
    verdict lanes = {width,
                     .cycles = vector.cycles * (size ? (double)round_up(size, width) / size : 1)};
    // Lanes cannot skip items, so a forced width must lay them along another dimension.
    if (plan_steps_along(forms->plan, dimension))
        lanes.cycles = INFINITY;
    // The edge runs in lanes too, so what counts here is the code for any item. Not even a forced
    // width may leave the lane that holds a lock waiting for those that spin.
    region_traits anywhere =
        traits_of(forms->lanes == forms->interior_lanes && !known->may_give_up
                      ? known
                      : planner_analyse(state, forms->lanes, dimension, ONE_ROW_SURELY),
                  width);
    if (forced > 1)
        return anywhere.spins_on_one_address
                   ? (verdict){1, lanes.cycles, may_wait, .rejected = known}
                   : lanes;

    verdict scalar = {1, cost_of_scalar(state->ir, forms->interior, known),
                      forced ? "WEFT_WIDTH is 1" : obstacle(state, forms, dimension),
                      .rejected = known};
    if (!scalar.scalar_reason && anywhere.waits_in_loop)
        scalar.scalar_reason = may_wait;
    if (admits_one_item(forms->plan, dimension) || plan_steps_along(forms->plan, dimension))
        scalar.cycles /= FEW_ITEMS_SHARE;
    if (scalar.scalar_reason)
        return scalar;

    if (has_register_sized_values(state->ir, forms->whole->function))
        lanes.cycles *= spill_factor;
    double ratio = lanes.cycles / (required_gain * scalar.cycles);
    lanes.is_close = scalar.is_close = ratio < uncertainty && ratio > 1 / uncertainty;
    bool departs = state->plan->departs == DEPARTURE_OTHER_WIDTH && lanes.is_close;
    scalar.scalar_reason = departs ? "this schedule is the scalar rival of one with lanes"
                                   : why_scalar_is_cheaper(forms, vector);
    return (ratio > 1) != departs ? scalar : lanes;
}

// Returns a verdict for each region, and their total cost.
static const verdict *judge_all(const planner *state, unsigned dimension, double *total)
{
    const partition *split = state->plan->split;
    verdict *verdicts = ARENA_NEW(state->ir->memory, verdict, split->regions.count);
    *total = 0;
    VECTOR_EACH (part, &split->regions) {
        const candidate *forms = &state->candidates[(*part)->number];
        verdict *own = &verdicts[(*part)->number];
        *own = forms->plan->runs_once
                   ? (verdict){.width = 1, .scalar_reason = "no item has work of its own"}
                   : judge(state, forms, dimension);
        if ((*part)->start)
            own->cycles *= cost_repeats(split->graph, (*part)->start);
        *total += own->cycles;
    }
    return verdicts;
}

const verdict *planner_choose_widths(planner *state)
{
    group_plan *plan = state->plan;
    const verdict *best = judge_all(state, plan->lane_dimension, &plan->item_cost);
    // Rival schedules take turns on the same tiles, so they keep the favourite's dimensions.
    if (plan->departs || state->work->bundle || state->work->kernel->sub_group_size ||
        state->work->row_length >= LONG_ROW)
        return best;

    // Kernels that call dimension 0 the row have their contiguous accesses along another.
    unsigned dimensions =
        state->work->records_stops ? 2 : 3; // the runtime must know the slots' order
    double to_beat = required_gain * required_gain * plan->item_cost, cost;
    for (unsigned d = 1; d < dimensions; d++) {
        const verdict *other = planner_uses_dimension(state, d) ? judge_all(state, d, &cost) : NULL;
        if (other && cost < to_beat) {
            best = other;
            plan->lane_dimension = d;
            plan->item_cost = to_beat = cost;
        }
    }
    plan->row_dimension = plan->lane_dimension == 1 ? 0 : 1;
    unsigned third = 3 - plan->lane_dimension - plan->row_dimension;
    if (third < dimensions && !planner_uses_dimension(state, plan->row_dimension) &&
        planner_uses_dimension(state, third))
        plan->row_dimension = third;
    plan->outer_dimension = 3 - plan->lane_dimension - plan->row_dimension;
    return best;
}
