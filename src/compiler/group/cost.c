#include "compiler/group/cost.h"

#include "base/numbers.h"
#include "compiler/canonical/canonical.h"
#include "compiler/group/row_wise.h"
#include "compiler/ir/costs_bridge.h"
#include "compiler/simd/access.h"
#include "compiler/simd/simd.h"

static const double own_vectors_factor = 0.17; // for a loop whose iterations fill the lanes
// Each step of a search waits for its load, and its end is mispredicted. Lanes hide both.
static const double search_step_cycles = 12;
static const double some_lane_share = 0.75;
static const double idle_lane_factor = 1.5; // in a loop that lanes leave one by one

enum {
    // A loop that may be longer than this only has the bound of its counter's type.
    MOST_KNOWN_TRIPS = 1 << 16,
    MOST_WEIGHED_DEPTH = 3,
};

double cost_repeats(const cfg *graph, const cfg_block *block)
{
    double repeats = 1;
    for (const cfg_loop *loop = block->loop; loop; loop = loop->parent) {
        if (!loop->most_trips)
            cfg_measure_loops(graph);
        if (loop->most_trips <= MOST_KNOWN_TRIPS)
            repeats *= (double)loop->most_trips;
        else if (loop->depth <= MOST_WEIGHED_DEPTH)
            repeats *= LOOP_WEIGHT;
    }
    return repeats;
}

// By block index: whether it leads to a loop that can be reached in no other way.
static const bool *find_ways_to_loops(const ir_unit *ir, const cfg *graph)
{
    bool *leads = ARENA_NEW(ir->memory, bool, graph->count);
    for (const cfg_block *block = graph->blocks + graph->count; --block > graph->blocks;)
        if (!cfg_is_rare(ir, block) && (cfg_is_header(block) || leads[block->index]) &&
            block->predecessors.count == 1U + cfg_is_header(block))
            leads[block->dominator->index] = true;
    return leads;
}

// Each side of a branch is taken half the time, but a vector takes a side if any of its lanes does.
static double share_of(const ir_unit *ir, const cfg_block *block, const shapes *known)
{
    VECTOR_EACH (to, &block->successors)
        if (block->successors.count == 1 || !cfg_contains(block->loop, *to) || cfg_is_rare(ir, *to))
            return 1;
    return known && known->flow[block->index].branch_diverges ? some_lane_share : 0.5;
}

static bool is_way_to_loop(const bool *leads, const cfg_block *side)
{
    return leads[side->index] && side->predecessors.count == 1;
}

// How often each block runs, by index. If only one side of a branch leads to a loop, the branch
// mostly just tests that the loop is not empty. `known` is NULL for scalar code.
static double *block_weights(const ir_unit *ir, const cfg *graph, const shapes *known)
{
    double *weights = ARENA_NEW(ir->memory, double, graph->count);
    const bool *leads = find_ways_to_loops(ir, graph);
    weights[0] = 1;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        double *weight = &weights[block->index];
        if (block->dominator && *weight > weights[block->dominator->index])
            *weight = weights[block->dominator->index];
        if (cfg_is_rare(ir, block))
            *weight = 0;
        unsigned ways_to_loops = 0;
        VECTOR_EACH (to, &block->successors)
            ways_to_loops += is_way_to_loop(leads, *to);
        VECTOR_EACH (to, &block->successors) {
            bool is_usual = ways_to_loops == 1 && is_way_to_loop(leads, *to);
            if ((*to)->index > block->index)
                weights[(*to)->index] += *weight * (is_usual ? 1 : share_of(ir, block, known));
        }
    }
    for (unsigned i = 0; i < graph->count; i++)
        weights[i] *= cost_repeats(graph, &graph->blocks[i]);
    return weights;
}

unsigned cost_registers(const ir_unit *ir, LLVMValueRef instruction, unsigned lanes)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction))
        type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    return type == ir->none
               ? 1
               : (unsigned)max_u64(1, divide_up(ir_size(ir, type) * lanes, ir->cpu->vector_bytes));
}

bool cost_is_free(LLVMValueRef instruction)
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
    return ir_is_division(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1));
}

bool cost_is_slow(LLVMValueRef instruction)
{
    return is_integer_division(instruction) || ir_opcode(instruction) == LLVMFDiv ||
           ir_calls(instruction, "llvm.sqrt");
}

// The simple operations that an instruction stands for, on so many lanes.
static double operation_count(const ir_unit *ir, const target_costs *costs,
                              LLVMValueRef instruction, unsigned lanes)
{
    const cpu_costs *takes = ir->cpu->set->costs;
    double registers = cost_registers(ir, instruction, lanes);
    LLVMValueRef callee = ir_callee(instruction);
    if (callee && !LLVMIsDeclaration(callee))
        return registers * ir_instruction_count(callee);
    if (is_integer_division(instruction)) // lanes make it in floating point
        return registers * takes->division / takes->scalar_operation;
    bool is_modelled = (LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
                        LLVMIsACmpInst(instruction) || LLVMIsAIntrinsicInst(instruction)) &&
                       (lanes == 1 || ir_works_on_scalars(instruction));
    int modelled = is_modelled ? target_costs_of(costs, instruction, lanes) : -1;
    return modelled >= 0 ? modelled : registers;
}

static double scalar_cost(const ir_unit *ir, const target_costs *costs, LLVMValueRef instruction)
{
    const cpu_costs *takes = ir->cpu->set->costs;
    if (cost_is_free(instruction))
        return 0;
    if (ir_accessed_address(instruction) && LLVMIsAtomic(instruction))
        return LLVMIsAtomicSingleThread(instruction) ? 3 * takes->scalar_access
                                                     : takes->locked_update;
    LLVMValueRef callee = ir_callee(instruction);
    if (callee && LLVMIsDeclaration(callee) && !LLVMIsAIntrinsicInst(instruction) &&
        !ir_calls(instruction, SIMD_LANEWISE))
        return takes->opaque_call;
    bool on_vectors = ir_is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind) ||
                      LLVMIsAExtractElementInst(instruction);
    double each = on_vectors                         ? takes->vector_operation
                  : ir_accessed_address(instruction) ? takes->scalar_access
                                                     : takes->scalar_operation;
    return each * operation_count(ir, costs, instruction, 1);
}

double cost_of_scalar(const ir_unit *ir, const cfg *graph, const shapes *known)
{
    const cpu_costs *takes = ir->cpu->set->costs;
    const double *weights = block_weights(ir, graph, NULL);
    target_costs *costs = target_costs_open(ir->cpu->machine, graph->function);
    const bool *is_in_map = graph == known->graph ? row_wise_find_maps(known) : NULL;
    double cycles = 0;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        double weight =
            weights[block->index] * (is_in_map && is_in_map[block->index] ? own_vectors_factor : 1);
        bool searches = false;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            cycles += weight * scalar_cost(ir, costs, instruction);
            searches |= ir_metadata(ir, instruction, CANONICAL_SEARCH_TAG) != NULL;
        }
        cycles += searches ? weight * search_step_cycles : 0;
    }
    target_costs_close(costs);
    weights = block_weights(ir, known->graph, NULL);
    for (unsigned i = 0; i < known->graph->count; i++)
        if (known->flow[i].branch_diverges)
            cycles += weights[i] * takes->uncertain_branch;
    return cycles;
}

static vector_cost access_cost(const shapes *known, const access_plan *plan, unsigned width)
{
    const cpu_costs *takes = known->ir->cpu->set->costs;
    const field_group *group = &plan->group;
    double registers = cost_registers(known->ir, group->leader, width);
    double shuffles = group->span > 1 ? group->span * registers * takes->vector_operation *
                                            (group->span > 4 ? 3 : 2)
                                      : 0;
    if (plan->strategy != ACCESS_SPARSE) {
        double test =
            plan->is_tested || plan->strategy == ACCESS_RAMP ? 5 * takes->vector_operation : 0;
        return (vector_cost){.cycles =
                                 group->span * registers * takes->vector_access + shuffles + test};
    }
    if (row_wise_includes(known, group->leader))
        return (vector_cost){.cycles = group->count * registers *
                                       (takes->vector_access + 4 * takes->vector_operation)};
    // At a constant stride, no lane's address has to be taken out of a vector.
    double loaded_lane =
        shape_is_strided(plan->form.lanes) ? takes->scalar_access : takes->gathered_lane;
    double cycles =
        width * (LLVMIsALoadInst(group->leader) ? loaded_lane : takes->scattered_lane) + shuffles;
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

static vector_cost instruction_cost(const shapes *known, const target_costs *costs,
                                    LLVMValueRef instruction, unsigned width)
{
    const cpu_costs *takes = known->ir->cpu->set->costs;
    const ir_unit *ir = known->ir;
    if (cost_is_free(instruction) || LLVMIsATerminatorInst(instruction) ||
        shape_is_linear(shape_of(known, instruction)) || simd_atomic_is_shared(known, instruction))
        return (vector_cost){.cycles = scalar_cost(ir, costs, instruction)};
    const access_plan *plan = access_plan_of(known, instruction);
    if (plan)
        return plan->group.leader == instruction ? access_cost(known, plan, width)
                                                 : (vector_cost){0};
    if (cost_takes_turns(known, instruction)) {
        double cycles = width * (takes->serial_lane + scalar_cost(ir, costs, instruction));
        return ir_accessed_address(instruction) ? (vector_cost){cycles, .atomic_cycles = cycles}
                                                : (vector_cost){cycles, .call_cycles = cycles};
    }
    if (LLVMIsAInsertElementInst(instruction) || LLVMIsAExtractElementInst(instruction))
        return (vector_cost){0};
    return (vector_cost){.cycles = takes->vector_operation *
                                   operation_count(ir, costs, instruction, width)};
}

vector_cost cost_of_vector(const shapes *known, unsigned width)
{
    const double *weights = block_weights(known->ir, known->graph, known);
    vector_cost total = {0};
    target_costs *costs = target_costs_open(known->ir->cpu->machine, known->graph->function);
    for (const cfg_block *block = known->graph->blocks;
         block < known->graph->blocks + known->graph->count; block++) {
        double weight = weights[block->index] *
                        (shapes_in_divergent_loop(known, block) ? idle_lane_factor : 1) / width;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            vector_cost own = instruction_cost(known, costs, instruction, width);
            total.cycles += weight * own.cycles;
            total.sparse_cycles += weight * own.sparse_cycles;
            total.atomic_cycles += weight * own.atomic_cycles;
            total.call_cycles += weight * own.call_cycles;
            if (!cost_is_free(instruction) && !shape_is_linear(shape_of(known, instruction)))
                total.registers += weight * cost_registers(known->ir, instruction, width);
        }
    }
    target_costs_close(costs);
    return total;
}
