#include "compiler/group/cost.h"

#include "base/numbers.h"
#include "compiler/group/walks.h"
#include "compiler/simd/access.h"
#include "compiler/simd/simd.h"

// Reciprocal throughputs of a recent x86 core.
static const double scalar_operation = 0.35;
static const double scalar_access = 0.5;
static const double vector_operation = 0.6; // for each register
static const double vector_access = 1.0;
static const double gathered_lane = 1.3;
static const double scattered_lane = 2.0;
static const double serial_lane = 1.0; // to move a lane's operands and result
static const double division = 4.0;
static const double locked_update = 8.0;
static const double opaque_call = 30.0;
static const double uncertain_branch = 1.5;
static const double own_vectors_factor = 0.25; // for a loop that LLVM vectorises within an item
static const double some_lane_share = 0.75;
static const double idle_lane_factor = 1.5; // in a loop that lanes leave one by one

// How often each block runs, by index. Each side of a branch is taken half the time, but a vector
// takes a side if any of its lanes does. `known` is NULL for scalar code.
static double *block_weights(const ir_unit *ir, const cfg *graph, const shapes *known)
{
    double *weights = ARENA_NEW(ir->memory, double, graph->count);
    weights[0] = 1;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        double *weight = &weights[block->index];
        if (block->dominator && *weight > weights[block->dominator->index])
            *weight = weights[block->dominator->index];
        if (cfg_is_rare(ir, block))
            *weight = 0;
        double share = known && known->flow[block->index].branch_diverges ? some_lane_share : 0.5;
        VECTOR_EACH (to, &block->successors)
            if (block->successors.count == 1 || !cfg_contains(block->loop, *to) ||
                cfg_is_rare(ir, *to))
                share = 1;
        VECTOR_EACH (to, &block->successors)
            if ((*to)->index > block->index)
                weights[(*to)->index] += *weight * share;
    }
    for (unsigned i = 0; i < graph->count; i++)
        for (unsigned depth = min_u64(cfg_depth(&graph->blocks[i]), 3); depth > 0; depth--)
            weights[i] *= LOOP_WEIGHT;
    return weights;
}

// The registers that `lanes` values of the instruction's widest type fill.
static unsigned registers_for(const ir_unit *ir, LLVMValueRef instruction, unsigned lanes)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction))
        type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    return type == ir->none
               ? 1
               : (unsigned)max_u64(1, divide_up(ir_size(ir, type) * lanes, ir->cpu->vector_bytes));
}

static bool is_free(LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMPHI:
    case LLVMGetElementPtr:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMRet:
        return true;
    default:
        return (LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction)) &&
               ir_is_kind(LLVMTypeOf(instruction), LLVMIntegerTypeKind) &&
               LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) == 64;
    }
}

static bool is_integer_division(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    return (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem) &&
           !LLVMIsAConstant(LLVMGetOperand(instruction, 1));
}

static bool is_slow(LLVMValueRef instruction)
{
    return is_integer_division(instruction) || ir_opcode(instruction) == LLVMFDiv ||
           ir_calls(instruction, "llvm.sqrt");
}

// The operations that an instruction stands for.
static double operation_count(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    if (callee && !LLVMIsDeclaration(callee))
        return ir_instruction_count(callee);
    return is_slow(instruction) ? division / scalar_operation : 1;
}

static double scalar_cost(const ir_unit *ir, LLVMValueRef instruction)
{
    if (is_free(instruction))
        return 0;
    if (ir_accessed_address(instruction) && LLVMIsAtomic(instruction))
        return LLVMIsAtomicSingleThread(instruction) ? 3 * scalar_access : locked_update;
    LLVMValueRef callee = ir_callee(instruction);
    if (callee && LLVMIsDeclaration(callee) && !LLVMIsAIntrinsicInst(instruction) &&
        !ir_calls(instruction, SIMD_LANEWISE))
        return opaque_call;
    bool on_vectors = ir_is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind) ||
                      LLVMIsAExtractElementInst(instruction);
    double each = on_vectors                         ? vector_operation
                  : ir_accessed_address(instruction) ? scalar_access
                                                     : scalar_operation;
    return each * operation_count(instruction) * registers_for(ir, instruction, 1);
}

double cost_of_scalar(const ir_unit *ir, const cfg *graph, const shapes *known)
{
    const double *weights = block_weights(ir, graph, NULL);
    double cycles = 0;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        double weight =
            weights[block->index] *
            (graph == known->graph && walks_suit_one_item(known, block) ? own_vectors_factor : 1);
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            cycles += weight * scalar_cost(ir, instruction);
    }
    weights = block_weights(ir, known->graph, NULL);
    for (unsigned i = 0; i < known->graph->count; i++)
        if (known->flow[i].branch_diverges)
            cycles += weights[i] * uncertain_branch;
    return cycles;
}

static vector_cost access_cost(const shapes *known, const field_group *group, unsigned width)
{
    const ir_unit *ir = known->ir;
    shape lanes = access_form_of(known, ir_accessed_address(group->leader)).lanes;
    double registers = registers_for(ir, group->leader, width);
    double shuffles = group->span > 1
                          ? group->span * registers * vector_operation * (group->span > 4 ? 3 : 2)
                          : 0;
    if (lanes.kind != SHAPE_VARYING &&
        (lanes.stride == 0 || fields_are_dense(ir, group, lanes.stride))) {
        double test = lanes.kind == SHAPE_LIKELY ? 4 * vector_operation : 0;
        return (vector_cost){.cycles = group->span * registers * vector_access + shuffles + test};
    }
    if (group->count == 1 && walks_includes(known, group->leader))
        return (vector_cost){.cycles = registers * (vector_access + 4 * vector_operation)};
    double cycles =
        width * (LLVMIsALoadInst(group->leader) ? gathered_lane : scattered_lane) + shuffles;
    return (vector_cost){cycles, .sparse_cycles = cycles};
}

bool cost_takes_turns(const shapes *known, LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return !simd_call_widens(known, instruction);
    if (is_integer_division(instruction))
        return ir_bits(known->ir, LLVMTypeOf(instruction)) > 32;
    return ir_accessed_address(instruction) && !simd_atomic_is_shared(known, instruction);
}

static vector_cost instruction_cost(const shapes *known, LLVMValueRef instruction,
                                    const map *groups, unsigned width)
{
    const ir_unit *ir = known->ir;
    if (is_free(instruction) || LLVMIsATerminatorInst(instruction) ||
        shape_is_strided(shape_of(known, instruction)) || simd_atomic_is_shared(known, instruction))
        return (vector_cost){.cycles = scalar_cost(ir, instruction)};
    const field_group *group = map_get(groups, instruction);
    if (group)
        return group->leader == instruction ? access_cost(known, group, width) : (vector_cost){0};
    if (cost_takes_turns(known, instruction)) {
        double cycles = width * (serial_lane + scalar_cost(ir, instruction));
        return (vector_cost){cycles, .serial_cycles = cycles};
    }
    if (LLVMIsAInsertElementInst(instruction) || LLVMIsAExtractElementInst(instruction))
        return (vector_cost){0};
    return (vector_cost){.cycles = vector_operation * operation_count(instruction) *
                                   registers_for(ir, instruction, width)};
}

static bool is_in_divergent_loop(const shapes *known, const cfg_block *block)
{
    for (const cfg_loop *loop = block->loop; loop; loop = loop->parent)
        if (known->flow[loop->header->index].loop_diverges)
            return true;
    return false;
}

vector_cost cost_of_vector(const shapes *known, unsigned width)
{
    const double *weights = block_weights(known->ir, known->graph, known);
    vector_cost total = {0};
    map groups = {0};
    for (const cfg_block *block = known->graph->blocks;
         block < known->graph->blocks + known->graph->count; block++) {
        double weight = weights[block->index] *
                        (is_in_divergent_loop(known, block) ? idle_lane_factor : 1) / width;
        fields_find(known, block->llvm, &groups);
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            vector_cost own = instruction_cost(known, instruction, &groups, width);
            total.cycles += weight * own.cycles;
            total.sparse_cycles += weight * own.sparse_cycles;
            total.serial_cycles += weight * own.serial_cycles;
        }
    }
    return total;
}

enum {
    MAX_HELD_INVARIANTS = 6 // any more are as well read from the stack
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
                                 : registers_for(known->ir, instruction, width);
                continue;
            }
            for (unsigned i = 0; i < ir_input_count(instruction); i++) {
                LLVMValueRef input = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
                if (!input || shape_is_strided(shape_of(known, input)) ||
                    cfg_contains(loop, cfg_block_of(graph, input)) || map_get(&counted, input))
                    continue;
                map_put(known->ir->memory, &counted, input, input);
                invariants += registers_for(known->ir, input, width);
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
    if (is_free(instruction))
        return 0;
    bool is_real = ir_is_scalar(type) && !ir_is_kind(type, LLVMIntegerTypeKind) &&
                   !LLVMIsASelectInst(instruction);
    return is_real || ir_opcode(instruction) == LLVMMul ? 4 : 1;
}

static double latency_ratio(const shapes *known, unsigned width)
{
    map finished = {0}; // instruction -> the cycle in which its result is ready
    uintptr_t longest = 0;
    double issue = vector_operation;
    IR_EACH_IN_FUNCTION (instruction, known->graph->function) {
        if (LLVMIsATerminatorInst(instruction) || shape_is_strided(shape_of(known, instruction)))
            continue;
        uintptr_t ready = 0;
        for (unsigned i = 0; i < ir_input_count(instruction); i++)
            ready = max_u64(ready, (uintptr_t)map_get(&finished, LLVMGetOperand(instruction, i)));
        ready += latency_of(instruction);
        map_put(known->ir->memory, &finished, instruction, (void *)ready);
        longest = max_u64(longest, ready);
        issue += is_free(instruction)
                     ? 0
                     : vector_operation * registers_for(known->ir, instruction, width);
    }
    return (double)longest / issue;
}

enum {
    MIN_SHARED_LOADS = 4
};

region_traits cost_traits(const shapes *known, unsigned width)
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
            traits.instructions += !is_free(instruction);
            if (LLVMIsALoadInst(instruction) && !form.per_row)
                shared_loads += block->loop ? MIN_SHARED_LOADS : 1;
            traits.transposes |= access_is_transposed(known, instruction);
            if (!ir_polls(instruction) || !is_in_divergent_loop(known, block))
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
