#include "compiler/group/traits.h"

#include "base/numbers.h"
#include "compiler/group/cost.h"
#include "compiler/group/throughput.h"
#include "compiler/simd/access.h"
#include "compiler/simd/simd.h"

#include <math.h>

enum {
    MIN_SHARED_LOADS = 4,
    MAX_HELD_INVARIANTS = 6, // any more are as well read from the stack
    WINDOW = 48, // waiting instructions beyond which a CPU does not look for one that is ready
};

static unsigned registers_carried(const shapes *known, const cfg_loop *loop, unsigned width)
{
    unsigned registers = 0;
    IR_EACH_PHI (phi, loop->header->llvm)
        if (!shape_is_linear(shape_of(known, phi)))
            registers += cost_registers(known->ir, phi, width);
    return registers;
}

// What a loop carries from one iteration to the next, and the vectors that it reads from before.
static unsigned registers_through(const shapes *known, const cfg_loop *loop, unsigned width)
{
    const cfg *graph = known->graph;
    map counted = {0};
    unsigned invariants = 0;
    for (const cfg_block *block = loop->header; block < graph->blocks + graph->count; block++) {
        if (block->loop != loop)
            continue;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            if (block == loop->header && LLVMIsAPHINode(instruction))
                continue;
            for (unsigned i = 0; i < ir_input_count(instruction); i++) {
                LLVMValueRef input = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
                if (!input || shape_is_linear(shape_of(known, input)) ||
                    cfg_contains(loop, cfg_block_of(graph, input)) || map_get(&counted, input))
                    continue;
                map_put(known->ir->memory, &counted, input, input);
                invariants += cost_registers(known->ir, input, width);
            }
        }
    }
    return registers_carried(known, loop, width) + min_u64(invariants, MAX_HELD_INVARIANTS);
}

// When a result is ready: counted from the start of an iteration, and from its carried values.
typedef struct readiness {
    unsigned cycle, recurrent_cycle;
    bool recurs;
} readiness;

typedef struct loop_pace {
    double issue, latency; // cycles for one iteration
} loop_pace;

static readiness readiness_of(const ir_unit *ir, const map *ready, LLVMValueRef instruction)
{
    readiness own = {0};
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        const readiness *input = map_get(ready, LLVMGetOperand(instruction, i));
        if (!input)
            continue;
        own.cycle = max_u64(own.cycle, input->cycle);
        own.recurrent_cycle = max_u64(own.recurrent_cycle, input->recurrent_cycle);
        own.recurs |= input->recurs;
    }
    own.cycle += throughput_latency(ir, instruction);
    own.recurrent_cycle += own.recurs ? throughput_latency(ir, instruction) : 0;
    return own;
}

// Of a loop's own blocks or, given NULL, of those outside all loops. Short iterations overlap as
// far as their recurrences let them.
static loop_pace pace_of(const shapes *known, const cfg_loop *loop, unsigned width)
{
    const cfg *graph = known->graph;
    map ready = {0};
    unsigned longest = 0, length = 1, recurrence = 0;
    for (const cfg_block *block = loop ? loop->header : graph->blocks;
         block < graph->blocks + graph->count; block++) {
        if (block->loop != loop || cfg_is_rare(known->ir, block))
            continue;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            if (LLVMIsATerminatorInst(instruction) || shape_is_linear(shape_of(known, instruction)))
                continue;
            readiness *own = ARENA_NEW(known->ir->memory, readiness, 1);
            *own = readiness_of(known->ir, &ready, instruction);
            own->recurs |= loop && block == loop->header && LLVMIsAPHINode(instruction);
            map_put(known->ir->memory, &ready, instruction, own);
            longest = max_u64(longest, own->cycle);
            length += cost_is_free(instruction) ? 0 : cost_registers(known->ir, instruction, width);
        }
    }
    if (loop)
        IR_EACH_PHI (phi, loop->header->llvm)
            recurrence = max_u64(recurrence, readiness_of(known->ir, &ready, phi).recurrent_cycle);
    double overlap = length < WINDOW ? (double)WINDOW / length : 1;
    return (loop_pace){known->ir->cpu->set->costs->any_operation * length,
                       fmax(recurrence, longest / overlap)};
}

static void find_pace(const shapes *known, unsigned width, region_traits *traits)
{
    const cfg *graph = known->graph;
    double most = 0;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (block->index && !cfg_is_header(block))
            continue;
        loop_pace pace = pace_of(known, block->loop, width);
        double cycles = cost_repeats(graph, block) * fmax(pace.issue, pace.latency);
        if (cycles <= most)
            continue;
        most = cycles;
        traits->hottest = block->loop;
        traits->latency_ratio = pace.latency / pace.issue;
        traits->carried_registers = block->loop ? registers_carried(known, block->loop, width) : 0;
    }
}

region_traits traits_of(const shapes *known, unsigned width)
{
    region_traits traits = {.has_loop = known->graph->has_loops,
                            .has_divergent_loop = shapes_have_divergent_loop(known),
                            .tests_each_row = known->may_give_up};
    find_pace(known, width, &traits);
    unsigned shared_loads = 0;
    for (const cfg_block *block = known->graph->blocks;
         block < known->graph->blocks + known->graph->count; block++) {
        const shape_flow *flow = &known->flow[block->index];
        traits.divergent_branches += flow->branch_diverges;
        if (cfg_is_header(block))
            traits.loop_registers =
                max_u64(traits.loop_registers, registers_through(known, block->loop, width));
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            shape form = shape_of(known, instruction);
            traits.tests_each_row |= form.is_ramp;
            if (LLVMIsATerminatorInst(instruction) || shape_is_linear(form))
                continue;
            traits.instructions += !cost_is_free(instruction);
            if (LLVMIsALoadInst(instruction) && !form.per_row)
                shared_loads += block->loop ? MIN_SHARED_LOADS : 1;
            traits.transposes |= access_is_transposed(known, instruction);
            if (!ir_polls(instruction) || !shapes_in_divergent_loop(known, block))
                continue;
            traits.waits_in_loop = true;
            traits.spins_on_one_address |=
                shape_is_uniform_in_row(shape_of(known, ir_accessed_address(instruction))) &&
                !simd_atomic_is_shared(known, instruction);
        }
    }
    traits.rows_share_loads = shared_loads >= MIN_SHARED_LOADS;
    return traits;
}
