#include "compiler/canonical/canonical.h"

#include "compiler/ir/affine.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/effects.h"

#include <stdlib.h>

enum {
    MAX_WRITES = 16, // in a loop
    MAX_ADDRESS_DEPTH = 10,
};

typedef struct forwarder {
    ir_unit *ir;
    const cfg *graph;
    affine_analysis *forms;
    const cfg_loop *loop;
    const cfg_block *before, *latch;
    ir_values writes;
} forwarder;

// Copies what computes a value into the block before the loop, for the first iteration. With a NULL
// builder it only says whether it could.
static LLVMValueRef first_value(const forwarder *state, LLVMValueRef value, LLVMBuilderRef builder,
                                unsigned depth)
{
    const cfg_block *block = LLVMIsAInstruction(value) ? cfg_block_of(state->graph, value) : NULL;
    if (!LLVMIsAInstruction(value) || !cfg_contains(state->loop, block))
        return value;
    if (LLVMIsAPHINode(value))
        return block == state->loop->header ? ir_incoming(value, state->before->llvm) : NULL;
    if (depth == 0 || bridge_reads_memory(value) || !bridge_is_speculatable(value))
        return NULL;
    LLVMValueRef *inputs = ARENA_NEW(state->ir->memory, LLVMValueRef, ir_input_count(value));
    for (unsigned i = 0; i < ir_input_count(value); i++) {
        inputs[i] = first_value(state, LLVMGetOperand(value, i), builder, depth - 1);
        if (!inputs[i])
            return NULL;
    }
    return builder ? ir_copy(state->ir, value, inputs) : value;
}

// The store whose value the load finds in the next iteration, if nothing else can write there.
static LLVMValueRef find_source(const forwarder *state, LLVMValueRef load)
{
    LLVMValueRef source = NULL;
    VECTOR_EACH (write, &state->writes) {
        if (alias_are_apart(state->ir, load, *write))
            continue;
        if (source || !LLVMIsAStoreInst(*write) || !ir_is_plain_access(*write))
            return NULL;
        source = *write;
    }
    if (!source || ir_accessed_type(source) != LLVMTypeOf(load) ||
        !cfg_dominates(cfg_block_of(state->graph, source), state->latch))
        return NULL;
    affine place = affine_of(state->forms, ir_accessed_address(load)), step;
    int64_t ahead;
    return affine_step(state->forms, place, state->loop, &step) && affine_is_constant(step) &&
                   affine_distance(affine_of(state->forms, ir_accessed_address(source)), place,
                                   &ahead) &&
                   ahead == step.constant &&
                   (uint64_t)llabs(ahead) >= ir_size(state->ir, LLVMTypeOf(load))
               ? source
               : NULL;
}

static bool forward(const forwarder *state, LLVMValueRef load)
{
    ir_unit *ir = state->ir;
    LLVMValueRef source = find_source(state, load), pointer = ir_accessed_address(load);
    if (!source || !first_value(state, pointer, NULL, MAX_ADDRESS_DEPTH))
        return false;
    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(state->before->llvm));
    pointer = first_value(state, pointer, ir->builder, MAX_ADDRESS_DEPTH);
    LLVMValueRef values[] = {ir_copy(ir, load, &pointer), LLVMGetOperand(source, 0)};
    LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(state->loop->header->llvm));
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(load), "");
    LLVMAddIncoming(phi, values, (LLVMBasicBlockRef[]){state->before->llvm, state->latch->llvm}, 2);
    LLVMReplaceAllUsesWith(load, phi);
    return true;
}

// The first load moves before the loop, so the first iteration must be sure to make it.
static bool forward_in(forwarder state)
{
    const cfg_block *header = state.loop->header;
    state.latch = cfg_latch(state.loop);
    state.before = header->dominator;
    ir_values loads = {0};
    CFG_EACH_IN_LOOP (block, state.graph, state.loop) {
        IR_EACH_INSTRUCTION (access, block->llvm) {
            if (bridge_has_effects(access))
                VECTOR_PUSH(state.ir->memory, &state.writes, access);
            else if (LLVMIsALoadInst(access) && ir_is_plain_access(access) &&
                     cfg_dominates(block, state.latch))
                VECTOR_PUSH(state.ir->memory, &loads, access);
        }
    }
    bool changed = false;
    VECTOR_EACH (load, &loads)
        changed |= state.writes.count <= MAX_WRITES && forward(&state, *load);
    return changed;
}

bool canonical_forwarding(item *work)
{
    ir_unit *ir = work->ir;
    if (!cfg_has_cycles(ir->memory, work->function))
        return false;
    const cfg *graph = cfg_build(ir, work->function);
    bool small_objects =
        item_knows(work, VARIANT_SMALL_BUFFERS) && !effects_of(work).bypasses_arguments;
    affine_analysis *forms = affine_analyse(ir, graph, small_objects);
    bool changed = false;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if (cfg_is_header(block) && cfg_is_simple_loop(graph, block->loop))
            changed |= forward_in((forwarder){ir, graph, forms, .loop = block->loop});
    return changed;
}
