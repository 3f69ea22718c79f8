#include "compiler/loops/gain.h"

#include "base/numbers.h"
#include "compiler/group/cost.h"

#include <math.h>

enum {
    LANE_BYTES = 4,
    MIN_WIDTH = 4,
    SIMPLE_BODY = 16, // instructions
    SHORT_BODY = 64,
    LONG_BODY = 600,
};

static const double required_gain = 0.85;
static const double serial_operation = 0.35;
static const double array_access = 0.5;
static const double real_latency = 3;
static const double loop_entry = 12; // the trip count, and moving invariants into vectors
static const double overlap_test = 2;
// How much more an operation on a short vector costs than one on a scalar.
static const double vector_type_factor = 1.3;

static unsigned count_work(const loop_control *control)
{
    unsigned count = 0;
    VECTOR_EACH (block, &control->blocks)
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            count += !cost_is_free(instruction) && !LLVMIsAExtractElementInst(instruction) &&
                     !LLVMIsAInsertElementInst(instruction);
    return count;
}

static double serial_cycles(const distribution *plan)
{
    const loop_control *control = plan->control;
    double cycles = 0;
    VECTOR_EACH (block, &control->blocks) {
        double weight = cost_repeats(control->graph, *block) /
                        cost_repeats(control->graph, control->latch) *
                        (control->controllers[(*block)->index].count ? 0.5 : 1);
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            if (map_get(&plan->is_serial, instruction) && !cost_is_free(instruction))
                cycles += weight * serial_operation;
    }
    return cycles;
}

static bool is_real(LLVMTypeRef type)
{
    return ir_is_scalar(type) && !ir_is_kind(type, LLVMIntegerTypeKind) &&
           !ir_is_kind(type, LLVMPointerTypeKind);
}

// The least time for an iteration, however little else it does.
static double latency_of(const ir_values *recurrences)
{
    double cycles = 0;
    VECTOR_EACH (phi, recurrences)
        cycles = fmax(cycles, is_real(LLVMTypeOf(*phi)) ? real_latency : 1);
    return cycles;
}

static unsigned widest_element(const ir_unit *ir, LLVMValueRef function)
{
    uint64_t bytes = 1;
    IR_EACH_IN_FUNCTION (instruction, function) {
        if (ir_accessed_address(instruction))
            bytes = max_u64(bytes, ir_size(ir, ir_accessed_type(instruction)));
        else if (is_real(LLVMTypeOf(instruction)))
            bytes = max_u64(bytes, ir_size(ir, LLVMTypeOf(instruction)));
    }
    return bytes;
}

// Several vectors hide the latency of inner loops and long calculations, and the cost of looping.
static simd_layout choose_layout(const distribution *plan, const shapes *known)
{
    const ir_unit *ir = plan->ir;
    simd_layout layout = {ir->cpu->vector_bytes / LANE_BYTES, 1, 1};
    while (layout.width > MIN_WIDTH && layout.width / 2 >= plan->trips.most)
        layout.width /= 2;
    unsigned size = ir_instruction_count(known->graph->function);
    unsigned registers = size <= SHORT_BODY ? 4 : size <= LONG_BODY ? 2 : 1;
    if (widest_element(ir, known->graph->function) > LANE_BYTES)
        registers /= 2;
    while (2 * layout.columns <= registers &&
           2 * layout.columns * layout.width <= min_u64(plan->trips.most, STRIP_LENGTH))
        layout.columns *= 2;
    return layout;
}

static const char *why_scalar_is_cheaper(const distribution *plan, vector_cost lanes,
                                         double in_order)
{
    if (in_order > lanes.cycles && plan->memory_is_carried)
        return "an iteration may use memory that another writes";
    if (in_order > lanes.cycles)
        return "most of its work must stay in order";
    if (2 * lanes.sparse_cycles > lanes.cycles)
        return "gathers and scatters would cost more than lanes save";
    return "lanes would save too little";
}

loop_gain gain_estimate(const distribution *plan, const lane_body *body,
                        const loop_control *original)
{
    loop_gain gain = {choose_layout(plan, body->known),
                      .trips = (double)min_u64(plan->trips.most, STRIP_LENGTH)};
    unsigned width = gain.layout.width, arrays = plan->exports.count + plan->leading.count;
    vector_cost lanes = cost_of_vector(body->known, width);
    // There each lane's address needs a test of the mask too.
    lanes.cycles += shapes_have_divergent_loop(body->known) ? lanes.sparse_cycles : 0;
    double parallel = cost_of_scalar(plan->ir, body->known->graph, body->known) -
                      array_access * (arrays + (plan->active != NULL));
    double serial = serial_cycles(plan), share = plan->active ? 0.5 : 1;
    double latency = share * latency_of(&plan->recurrences), lead = latency_of(&plan->leading);
    double own_vectors =
        fmin(1, vector_type_factor * count_work(original) / count_work(plan->control));

    double in_order = lead + fmax(serial + share * array_access * arrays, latency);
    double entry = loop_entry + overlap_test * plan->tests.count;
    double filled = gain.trips / (double)round_up((uint64_t)gain.trips, width);
    gain.scalar = fmax(own_vectors * (parallel + serial), fmax(latency, lead));
    gain.in_lanes = lanes.cycles / filled + in_order + entry / gain.trips;
    // Much of the next strip's work is done while the serial stage waits for its sums.
    gain.in_lanes -= fmin(lanes.cycles, in_order - lead - serial) / 2;
    if (plan->trips.most < MIN_WIDTH)
        gain.scalar_reason = "it is too short";
    else if (gain.in_lanes > required_gain * gain.scalar)
        gain.scalar_reason = why_scalar_is_cheaper(plan, lanes, in_order);
    else if (!LLVMIsAConstant(plan->trips.value))
        gain.least_trips =
            (unsigned)ceil((entry + lanes.cycles * width) / (gain.scalar - in_order));
    return gain;
}

static bool is_integer_reduction(const distribution *plan, LLVMValueRef phi)
{
    LLVMValueRef next = control_next(plan->control, phi);
    return ir_only_user(phi) == next && distribution_reduces_integers(next);
}

bool gain_suits_llvm(const distribution *plan, const loop_control *original)
{
    if (!original->ends_at_latch || original->blocks.count > 1 ||
        count_work(original) > SIMPLE_BODY || plan->leading.count || plan->memory_is_carried)
        return false;
    IR_EACH_INSTRUCTION (instruction, original->latch->llvm)
        if (ir_is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind) ||
            (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)))
            return false;
    VECTOR_EACH (phi, &plan->recurrences)
        if (!is_integer_reduction(plan, *phi))
            return false;
    VECTOR_EACH (access, &plan->memory.accesses)
        if (!access->is_affine || !affine_is_constant(access->step) ||
            access->step.constant != access->size ||
            (access->writes && map_get(&plan->is_serial, access->instruction)))
            return false;
    return true;
}
