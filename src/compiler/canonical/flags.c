// In `bool inside = false; if (x < n && y < m) { inside = true; ... }` the flag is a phi, which has
// to be stored for each item to cross a barrier. As the conjunction of the tests it is recomputed
// instead, and is a guard in the later regions too.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/bridge.h"
#include "compiler/ir/cfg.h"

enum {
    MAX_TESTS = 8,
    MAX_DEPTH = 12,
};

typedef struct merger {
    ir_unit *ir;
    const cfg *graph;
    const cfg_block *join;
    map copies;
} merger;

// The value, or a copy of it where the builder stands. NULL if it cannot be computed there.
static LLVMValueRef bring_to_join(merger *state, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) ||
        cfg_dominates(cfg_block_of(state->graph, value), state->join->dominator))
        return value;
    if (map_get(&state->copies, value))
        return map_get(&state->copies, value);
    if (depth == MAX_DEPTH || LLVMIsAPHINode(value) || LLVMIsAFreezeInst(value) ||
        !bridge_is_speculatable(value) ||
        (bridge_reads_memory(value) && !ir_metadata(state->ir, value, "invariant.load")))
        return NULL;
    LLVMValueRef *inputs = ARENA_NEW(state->ir->memory, LLVMValueRef, ir_input_count(value));
    for (unsigned i = 0; i < ir_input_count(value); i++) {
        inputs[i] = bring_to_join(state, LLVMGetOperand(value, i), depth + 1);
        if (!inputs[i])
            return NULL;
    }
    LLVMValueRef copy = ir_copy(state->ir, value, inputs);
    map_put(state->ir->memory, &state->copies, value, copy);
    return copy;
}

// Whether an item goes from the join's dominator through `from` to `to`, if only one way leads
// there.
static LLVMValueRef takes_edge(merger *state, const cfg_block *from, const cfg_block *to,
                               unsigned tests)
{
    ir_unit *ir = state->ir;
    LLVMValueRef condition = ir_condition(from->llvm), arrives = ir_integer(ir->i1, 1);
    if (from->loop != state->join->loop || tests > MAX_TESTS)
        return NULL;
    if (from != state->join->dominator)
        arrives = from->predecessors.count == 1
                      ? takes_edge(state, from->predecessors.items[0], from, tests + !!condition)
                      : NULL;
    if (!arrives || from->successors.count == 1)
        return arrives;
    condition = bring_to_join(state, condition, 0);
    if (!condition)
        return NULL;
    if (from->successors.items[0] != to)
        condition = LLVMBuildNot(ir->builder, condition, "");
    // A later test may be poison where an earlier one fails.
    return LLVMBuildSelect(ir->builder, arrives, condition, ir_integer(ir->i1, 0), "");
}

static bool is_flag(const ir_unit *ir, LLVMValueRef value)
{
    value = LLVMIsAZExtInst(value) ? LLVMGetOperand(value, 0) : value;
    return LLVMIsAConstantInt(value) || LLVMTypeOf(value) == ir->i1;
}

// The constant that all the phi's inputs but one are, or NULL.
static LLVMValueRef usual_input(LLVMValueRef phi, unsigned exception)
{
    LLVMValueRef usual = LLVMGetIncomingValue(phi, exception == 0);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (i != exception && LLVMGetIncomingValue(phi, i) != usual)
            return NULL;
    return LLVMIsAConstantInt(usual);
}

static bool replace_flag(merger *state, LLVMValueRef phi)
{
    unsigned count = LLVMCountIncoming(phi);
    for (unsigned i = 0; count > 1 && count <= MAX_TESTS + 1 && i < count; i++) {
        LLVMValueRef usual = usual_input(phi, i), other = LLVMGetIncomingValue(phi, i);
        const cfg_block *from = cfg_find(state->graph, LLVMGetIncomingBlock(phi, i));
        if (!usual || !from || !is_flag(state->ir, other))
            continue;
        LLVMValueRef taken = takes_edge(state, from, state->join, 0);
        other = taken ? bring_to_join(state, other, 0) : NULL;
        if (other) {
            LLVMReplaceAllUsesWith(phi,
                                   LLVMBuildSelect(state->ir->builder, taken, other, usual, ""));
            return true;
        }
    }
    return false;
}

bool canonical_flags(item *work)
{
    if (!work->has_barriers)
        return false;
    ir_unit *ir = work->ir;
    const cfg *graph = cfg_build(ir, work->function);
    bool changed = false;
    for (const cfg_block *join = graph->blocks; join < graph->blocks + graph->count; join++) {
        if (cfg_is_header(join))
            continue;
        merger state = {ir, graph, .join = join};
        LLVMValueRef start = LLVMGetFirstInstruction(join->llvm);
        while (LLVMIsAPHINode(start))
            start = LLVMGetNextInstruction(start);
        LLVMPositionBuilderBefore(ir->builder, start);
        LLVMValueRef last_phi = LLVMGetPreviousInstruction(start);
        IR_EACH_PHI (phi, join->llvm)
            changed |= replace_flag(&state, phi);
        changed |= LLVMGetPreviousInstruction(start) != last_phi; // a failed attempt leaves code
    }
    return changed;
}
