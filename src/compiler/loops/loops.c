// Judges every loop of a region, and chooses in each nest the level that gains most.
#include "compiler/loops/loops.h"

#include "compiler/group/cost.h"
#include "compiler/ir/evolution_bridge.h"
#include "compiler/loops/gain.h"
#include "compiler/loops/outline.h"
#include "compiler/lower/sites.h"

#include <math.h>

enum {
    MAX_LOOP_INSTRUCTIONS = 4000,
    MAX_INLINED_LOOPS = 16, // several of LLVM's passes take quadratic time in a function's loops
};

// An outer loop needs no serial stage for its inner loops' sums, which the estimates underrate.
static const double outer_preference = 1.15;

static const char left_to_llvm[] = "loop is left to LLVM's vectoriser";

typedef struct candidate {
    const cfg_loop *loop;
    outline copy;
    distribution plan;
    lane_body body;
    loop_gain gain;
    const char *scalar_reason;
    double inner_saving; // cycles in each iteration, with the best choice among the inner loops
    double inner_share;  // the most that one of those saves of its own time
    bool is_covered;     // it runs only within a loop that is in lanes
} candidate;

typedef struct chooser {
    ir_unit *ir;
    loop_options options;
    uint64_t local_bytes;
    simd_unit unit;
    unsigned in_lanes;  // loops so far
    evolution *lengths; // of the function whose loops are being judged
} chooser;

static unsigned loop_size(const loop_control *control)
{
    unsigned count = 0;
    VECTOR_EACH (block, &control->blocks)
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            count++;
    return count;
}

// Returns the reason to stay scalar, if any.
static const char *judge(const chooser *state, const cfg *graph, candidate *own)
{
    ir_unit *ir = state->ir;
    const loop_control *original = control_analyse(ir->memory, graph, own->loop);
    if (loop_size(original) > MAX_LOOP_INSTRUCTIONS)
        return "it is too large";
    LLVMValueRef repeats =
        original->ends_at_latch
            ? NULL
            : evolution_build_repeats(state->lengths, own->loop->header->llvm, NULL);
    if (!original->ends_at_latch && !repeats)
        return "it may end early, at an iteration that is not known when it starts";
    own->copy = outline_loop(ir, original, repeats);
    if (!own->copy.control || !own->copy.control->ends_at_latch)
        return "it does nothing";
    const char *reason = distribution_analyse(ir, own->copy.control, &own->plan);
    if (reason)
        return reason;
    if (state->options.llvm_vectorises && gain_suits_llvm(&own->plan, original))
        return left_to_llvm;
    LLVMValueRef local_memory =
        outline_parameter(&own->copy, LLVMGetParam(graph->function, ITEM_LOCAL));
    own->body =
        lanes_outline(&own->plan, promotion_find(&own->plan, local_memory, state->local_bytes),
                      state->options.small_objects);
    own->gain = gain_estimate(&own->plan, &own->body, original);
    own->body.layout = own->gain.layout;
    return own->gain.scalar_reason;
}

// Inner loops must have been weighed already. Their lengths are often guesses, so they are not
// taken to save a greater share of this loop's time than the best of them does of its own.
static void weigh(const cfg *graph, candidate *own, candidate *outer)
{
    double saving = own->inner_saving, share = own->inner_share;
    if (!own->scalar_reason) {
        double with_inner_loops = own->gain.scalar - fmin(saving, share * own->gain.scalar);
        if (share > 0 && own->gain.in_lanes > outer_preference * with_inner_loops) {
            own->scalar_reason = "the loops within it gain more";
        } else {
            saving = own->gain.scalar - own->gain.in_lanes;
            share = saving / own->gain.scalar;
        }
    }
    if (outer) {
        const cfg_block *outer_header = own->loop->parent->header;
        outer->inner_saving +=
            saving * cost_repeats(graph, own->loop->header) / cost_repeats(graph, outer_header);
        outer->inner_share = fmax(outer->inner_share, share);
    }
}

static bool may_decline(const candidate *own)
{
    return !LLVMIsAConstant(own->plan.trips.value) || !LLVMIsAConstant(own->plan.trips.holds) ||
           own->plan.tests.count;
}

static const char *describe(arena *memory, const candidate *own)
{
    if (own->scalar_reason == left_to_llvm)
        return left_to_llvm;
    if (own->scalar_reason)
        return arena_printf(memory, "loop stays scalar: %s", own->scalar_reason);
    return arena_printf(
        memory, "loop runs in lanes, %u x %u iterations at a time%s%s%s", own->body.layout.columns,
        own->body.layout.width, own->plan.tests.count ? ", if its accesses do not overlap" : "",
        own->plan.leading.count ? "; recurrences that feed it are stepped first" : "",
        !own->plan.is_serial.count ? ""
        : own->plan.active         ? "; what must stay in order follows, where there is any"
                                   : "; what must stay in order follows");
}

// The branch that closes a loop has the line of its `for` or `while`.
static void report(const chooser *state, const candidate *own)
{
    const char *site = NULL;
    VECTOR_EACH (from, &own->loop->header->predecessors)
        if (cfg_contains(own->loop, *from))
            site = site_describe(state->ir, state->options.binary,
                                 LLVMGetBasicBlockTerminator((*from)->llvm));
    bytes_printf(state->options.report, "  %s\n    - %s\n", site ? site : "no single line",
                 describe(state->ir->memory, own));
}

static void vectorise_in(chooser *state, LLVMValueRef function)
{
    ir_unit *ir = state->ir;
    const cfg *graph = cfg_build(ir, function);
    candidate *candidates = ARENA_NEW(ir->memory, candidate, graph->count); // by header
    state->lengths = evolution_open(function);
    for (unsigned i = graph->count; i-- > 0;) {
        if (!cfg_is_header(&graph->blocks[i]))
            continue;
        candidate *own = &candidates[i];
        own->loop = graph->blocks[i].loop;
        own->scalar_reason = judge(state, graph, own);
        weigh(graph, own, own->loop->parent ? &candidates[own->loop->parent->header->index] : NULL);
    }
    evolution_close(state->lengths);
    // Where an outer loop declines, its original runs, and the inner loops get their turn.
    for (candidate *own = candidates; own < candidates + graph->count; own++) {
        const candidate *outer =
            own->loop && own->loop->parent ? &candidates[own->loop->parent->header->index] : NULL;
        own->is_covered =
            outer && (outer->is_covered || (!outer->scalar_reason && !may_decline(outer)));
        if (own->loop && !own->is_covered && state->options.report)
            report(state, own);
    }
    for (unsigned i = graph->count; i-- > 0;) {
        const candidate *own = &candidates[i];
        if (!own->loop || own->scalar_reason || own->is_covered)
            continue;
        lanes_build_strips(&state->unit, &own->plan, &own->body, own->gain.least_trips);
        outline_substitute(ir, &own->copy);
        if (++state->in_lanes <= MAX_INLINED_LOOPS)
            ir_demand_inlining(ir, own->copy.function);
    }
    ir_verify(function);
}

// The stride of a private array, for one, is known only where the region is called.
static void adopt_constant_arguments(LLVMValueRef function)
{
    for (unsigned p = 0; p < LLVMCountParams(function); p++) {
        LLVMValueRef common = LLVMGetOperand(LLVMGetUser(LLVMGetFirstUse(function)), p);
        IR_EACH_USE (use, function)
            if (LLVMGetOperand(LLVMGetUser(use), p) != common)
                common = NULL;
        if (common && LLVMIsAConstant(common))
            LLVMReplaceAllUsesWith(LLVMGetParam(function, p), common);
    }
}

void loops_vectorise(const partition *split, const loop_options *options)
{
    ir_unit *ir = split->work->ir;
    chooser state = {ir, *options, split->work->local_bytes,
                     .unit = {.ir = ir, .small_objects = options->small_objects}};
    VECTOR_EACH (part, &split->regions) {
        LLVMValueRef function = (*part)->function;
        if (!ir_is_used(function) || !cfg_has_cycles(ir->memory, function))
            continue;
        adopt_constant_arguments(function);
        vectorise_in(&state, function);
    }
}
