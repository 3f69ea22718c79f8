#include "compiler/group/row_wise.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/alias.h"
#include "compiler/simd/access.h"

#include <stdlib.h>

enum {
    MAX_UNROLLED_INSTRUCTIONS = 768,
    MIN_RUN = 4, // elements
    MAX_HOISTED_DEPTH = 12,
};

// Zero for a loop that is not simple.
static unsigned length_if_simple(const cfg *graph, const cfg_loop *loop)
{
    unsigned length = 0;
    CFG_EACH_IN_LOOP (block, graph, loop)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            length++;
    return cfg_is_simple_loop(graph, loop) ? length : 0;
}

// In bytes. Zero unless it is a constant.
static int64_t step_of(const shapes *known, const cfg_loop *loop, LLVMValueRef access)
{
    affine step;
    return affine_step(known->addresses, affine_of(known->addresses, ir_accessed_address(access)),
                       loop, &step) &&
                   affine_is_constant(step)
               ? step.constant
               : 0;
}

static bool feeds_other_iterations(const shapes *known, LLVMValueRef store)
{
    affine place = affine_of(known->addresses, ir_accessed_address(store));
    IR_EACH_INSTRUCTION (load, LLVMGetInstructionParent(store)) {
        int64_t ahead;
        if (LLVMIsALoadInst(load) &&
            affine_distance(place, affine_of(known->addresses, ir_accessed_address(load)),
                            &ahead) &&
            ahead > 0)
            return true;
    }
    return false;
}

// A load may also stay in place, or have an index that is clamped or wrapped.
static bool suits_iterations(const shapes *known, const cfg_loop *loop, LLVMValueRef access)
{
    int64_t size = (int64_t)ir_size(known->ir, ir_accessed_type(access));
    if (LLVMIsAStoreInst(access))
        return step_of(known, loop, access) == size && !feeds_other_iterations(known, access);
    affine step;
    if (!affine_step(known->addresses, affine_of(known->addresses, ir_accessed_address(access)),
                     loop, &step))
        return !shapes_is_looked_up(known, ir_accessed_address(access));
    return affine_is_constant(step) && (step.constant == 0 || step.constant == size);
}

static bool is_map(const shapes *known, const cfg_loop *loop)
{
    affine step;
    IR_EACH_PHI (phi, loop->header->llvm) {
        LLVMTypeRef type = LLVMTypeOf(phi);
        if ((!ir_is_kind(type, LLVMIntegerTypeKind) && !ir_is_kind(type, LLVMPointerTypeKind)) ||
            !affine_step(known->addresses, affine_of(known->addresses, phi), loop, &step))
            return false;
    }
    bool stores = false;
    CFG_EACH_IN_LOOP (block, known->graph, loop) {
        VECTOR_EACH (next, &block->successors)
            if (!cfg_contains(loop, *next) && block != cfg_latch(loop))
                return false;
        IR_EACH_INSTRUCTION (each, block->llvm) {
            if (ir_is_plain_access(each) ? !suits_iterations(known, loop, each)
                                         : bridge_has_effects(each))
                return false;
            stores |= LLVMIsAStoreInst(each) != NULL;
        }
    }
    return stores;
}

const bool *row_wise_find_maps(const shapes *known)
{
    const cfg *graph = known->graph;
    bool *is_in_map = ARENA_NEW(known->ir->memory, bool, graph->count);
    for (const cfg_block *header = graph->blocks; header < graph->blocks + graph->count; header++)
        if (cfg_is_header(header) && !is_in_map[header->index] && is_map(known, header->loop))
            CFG_EACH_IN_LOOP (block, graph, header->loop)
                is_in_map[block->index] = true;
    return is_in_map;
}

// How often to unroll the access's loop, so that a lane moves up to a cache line at once.
static unsigned copies_for(const shapes *known, LLVMValueRef access)
{
    const ir_unit *ir = known->ir;
    const cfg_block *block = cfg_block_of(known->graph, access);
    const cfg_loop *loop = block->loop;
    if (!loop || !access_widens(ir, access))
        return 1;
    int64_t size = (int64_t)ir_size(ir, ir_accessed_type(access));
    int64_t step = llabs(step_of(known, loop, access));
    if (!step || step > CACHE_LINE / 2 || step % size)
        return 1;
    const access_plan *plan = access_plan_of(known, access);
    // Rows whose ends are looked up, as in a sparse matrix, are short and ragged. They would spend
    // their time in the loop's remainder.
    unsigned length = length_if_simple(known->graph, loop);
    if (!plan || plan->strategy != ACCESS_SPARSE || 2 * plan->group.count * size < step ||
        !length || !cfg_dominates(block, cfg_latch(loop)) ||
        shapes_is_looked_up(known, ir_condition(cfg_latch(loop)->llvm)))
        return 1;

    unsigned copies = 1;
    while (2 * copies * step <= (int64_t)min_u64(CACHE_LINE, MAX_FIELDS * size) &&
           2 * copies * length <= MAX_UNROLLED_INSTRUCTIONS)
        copies *= 2;
    return copies * step >= MIN_RUN * size ? copies : 1;
}

bool row_wise_includes(const shapes *known, LLVMValueRef access)
{
    return copies_for(known, access) > 1;
}

// Branches in the loop

static bool is_written_in(const ir_unit *ir, const cfg *graph, const cfg_loop *loop,
                          LLVMValueRef load)
{
    CFG_EACH_IN_LOOP (block, graph, loop)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            if (bridge_has_effects(instruction) && !alias_are_apart(ir, load, instruction))
                return true;
    return false;
}

// Whether the value is there at the end of the header, or could be computed there.
static bool can_reach_header(const cfg *graph, const cfg_loop *loop, LLVMValueRef value,
                             unsigned depth)
{
    if (!LLVMIsAInstruction(value) || cfg_dominates(cfg_block_of(graph, value), loop->header))
        return true;
    if (depth == 0 || LLVMIsAPHINode(value) || bridge_reads_memory(value) ||
        !bridge_is_speculatable(value))
        return false;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!can_reach_header(graph, loop, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

static void move_to_header(ir_unit *ir, const cfg *graph, const cfg_loop *loop, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || cfg_dominates(cfg_block_of(graph, value), loop->header))
        return;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        move_to_header(ir, graph, loop, LLVMGetOperand(value, i));
    ir_move_before(value, LLVMGetBasicBlockTerminator(loop->header->llvm));
}

// Only accesses of one block are made together. A load that every iteration makes can join the
// others in the header.
static void gather_loads_in_header(ir_unit *ir, const cfg *graph, const cfg_loop *loop)
{
    CFG_EACH_IN_LOOP (block, graph, loop) {
        if (block == loop->header || !cfg_dominates(block, cfg_latch(loop)))
            continue;
        IR_EACH_INSTRUCTION (load, block->llvm)
            if (LLVMIsALoadInst(load) && access_widens(ir, load) &&
                can_reach_header(graph, loop, LLVMGetOperand(load, 0), MAX_HOISTED_DEPTH) &&
                !is_written_in(ir, graph, loop, load))
                move_to_header(ir, graph, loop, load);
    }
}

const cfg *row_wise_unroll(ir_unit *ir, const shapes *known)
{
    const cfg *graph = known->graph;
    unsigned *copies = ARENA_NEW(ir->memory, unsigned, graph->count); // by latch
    bool any = false;
    IR_EACH_IN_FUNCTION (access, graph->function) {
        unsigned wanted = copies_for(known, access);
        if (wanted == 1)
            continue;
        unsigned *most = &copies[cfg_latch(cfg_block_of(graph, access)->loop)->index];
        *most = max_u64(*most, wanted);
        any = true;
    }
    if (!any)
        return NULL;

    LLVMValueRef copy = bridge_clone_function(graph->function);
    LLVMBasicBlockRef twin = LLVMGetFirstBasicBlock(copy);
    IR_EACH_BLOCK (block, graph->function) {
        if (copies[cfg_find(graph, block)->index])
            ir_request_unrolling(ir, LLVMGetBasicBlockTerminator(twin),
                                 copies[cfg_find(graph, block)->index]);
        twin = LLVMGetNextBasicBlock(twin);
    }
    ir_run_passes(ir, copy,
                  "loop-unroll<O1;no-partial;no-runtime;no-peeling>,instsimplify,simplifycfg,"
                  "early-cse<memssa>");
    ir_drop_hints(copy); // unrolling adds assumptions, which lanes would take turns at
    graph = cfg_build(ir, copy);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if (cfg_is_header(block) && cfg_is_simple_loop(graph, block->loop))
            gather_loads_in_header(ir, graph, block->loop);
    return graph;
}
