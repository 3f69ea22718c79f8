#include "compiler/group/traits.h"

#include "base/numbers.h"
#include "compiler/group/cost.h"
#include "compiler/simd/access.h"
#include "compiler/simd/simd.h"

enum {
    MIN_SHARED_LOADS = 4,
    MAX_HELD_INVARIANTS = 6, // any more are as well read from the stack
};

// What a loop carries from one iteration to the next, and the vectors that it reads from before.
static unsigned registers_through(const shapes *known, const cfg_loop *loop, unsigned width)
{
    const cfg *graph = known->graph;
    map counted = {0};
    unsigned registers = 0, invariants = 0;
    for (const cfg_block *block = loop->header; block < graph->blocks + graph->count; block++) {
        if (block->loop != loop)
            continue;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            if (block == loop->header && LLVMIsAPHINode(instruction)) {
                registers += shape_is_strided(shape_of(known, instruction))
                                 ? 0
                                 : cost_registers(known->ir, instruction, width);
                continue;
            }
            for (unsigned i = 0; i < ir_input_count(instruction); i++) {
                LLVMValueRef input = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
                if (!input || shape_is_strided(shape_of(known, input)) ||
                    cfg_contains(loop, cfg_block_of(graph, input)) || map_get(&counted, input))
                    continue;
                map_put(known->ir->memory, &counted, input, input);
                invariants += cost_registers(known->ir, input, width);
            }
        }
    }
    return registers + min_u64(invariants, MAX_HELD_INVARIANTS);
}

static unsigned latency_of(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (ir_is_kind(type, LLVMVectorTypeKind))
        type = LLVMGetElementType(type);
    if (cost_is_free(instruction))
        return 0;
    bool is_real = ir_is_scalar(type) && !ir_is_kind(type, LLVMIntegerTypeKind) &&
                   !LLVMIsASelectInst(instruction);
    return is_real || ir_opcode(instruction) == LLVMMul ? 4 : 1;
}

static double latency_ratio(const shapes *known, unsigned width)
{
    map finished = {0}; // instruction -> the cycle in which its result is ready
    uintptr_t longest = 0;
    double issue = COST_VECTOR_OPERATION;
    IR_EACH_IN_FUNCTION (instruction, known->graph->function) {
        if (LLVMIsATerminatorInst(instruction) || shape_is_strided(shape_of(known, instruction)))
            continue;
        uintptr_t ready = 0;
        for (unsigned i = 0; i < ir_input_count(instruction); i++)
            ready = max_u64(ready, (uintptr_t)map_get(&finished, LLVMGetOperand(instruction, i)));
        ready += latency_of(instruction);
        map_put(known->ir->memory, &finished, instruction, (void *)ready);
        longest = max_u64(longest, ready);
        issue += cost_is_free(instruction)
                     ? 0
                     : COST_VECTOR_OPERATION * cost_registers(known->ir, instruction, width);
    }
    return (double)longest / issue;
}

region_traits traits_of(const shapes *known, unsigned width)
{
    region_traits traits = {.has_loop = known->graph->has_loops,
                            .latency_ratio = latency_ratio(known, width)};
    unsigned shared_loads = 0;
    for (const cfg_block *block = known->graph->blocks;
         block < known->graph->blocks + known->graph->count; block++) {
        const shape_flow *flow = &known->flow[block->index];
        traits.divergent_branches += flow->branch_diverges;
        traits.has_divergent_loop |= flow->loop_diverges;
        if (cfg_is_header(block))
            traits.loop_registers =
                max_u64(traits.loop_registers, registers_through(known, block->loop, width));
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            shape form = shape_of(known, instruction);
            if (LLVMIsATerminatorInst(instruction) || shape_is_strided(form))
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
