// Chooses the dimension along which lanes lie, and each region's width or reason to stay scalar.
#include "base/numbers.h"
#include "compiler/group/cost.h"
#include "compiler/group/planner.h"
#include "compiler/group/traits.h"

enum {
    LANE_BYTES = 4,
    MAX_LANE_SCRATCH = 1 << 20, // bytes of private arrays, of which each lane needs a copy
};

// Vectors must promise a clear gain, since the estimates are rough.
static const double required_gain = 0.85;
static const double half_width_slack = 1.3;
// A value that fills a register by itself takes one for each component when it is widened.
static const double spill_factor = 1.5;

static const char may_wait[] = "a loop on an atomic may wait for another item";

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
    if (state->work->slot_bytes > MAX_LANE_SCRATCH && !state->work->has_barriers)
        return "the private arrays are too large to have a copy in each lane";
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
    const shapes *known = planner_analyse(state, forms->interior_lanes, dimension, ONE_ROW);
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
    // The edge runs in lanes too, so what counts here is the code for any item. Not even a forced
    // width may leave the lane that holds a lock waiting for those that spin.
    region_traits anywhere =
        traits_of(forms->lanes == forms->interior_lanes
                      ? known
                      : planner_analyse(state, forms->lanes, dimension, ONE_ROW),
                  width);
    if (forced > 1 && anywhere.spins_on_one_address)
        return (verdict){1, vector_cycles, may_wait, known};
    if (forced > 1)
        return (verdict){.width = width, .cycles = vector_cycles};

    const char *reason = forced ? "WEFT_WIDTH is 1" : obstacle(state, forms, dimension);
    if (!reason && anywhere.waits_in_loop)
        reason = may_wait;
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

// Kernels that call dimension 0 the row have their contiguous accesses along dimension 1.
const verdict *planner_choose_widths(planner *state)
{
    group_plan *plan = state->plan;
    unsigned count = plan->split->regions.count;
    verdict *first = ARENA_NEW(state->ir->memory, verdict, count),
            *second = ARENA_NEW(state->ir->memory, verdict, count);
    plan->item_cost = judge_all(state, 0, first);
    plan->row_dimension = 1;
    if (!planner_uses_second_dimension(state->work))
        return first;
    double other_cost = judge_all(state, 1, second);
    if (other_cost > required_gain * required_gain * plan->item_cost)
        return first;
    plan->item_cost = other_cost;
    plan->lane_dimension = 1;
    plan->row_dimension = 0;
    return second;
}
