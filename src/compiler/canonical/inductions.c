// A value's *root* is the varying value from which uniform steps alone lead to it. A phi has the
// root that all its inputs share, if the whole group comes to it by the same edge.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/address.h"
#include "compiler/shape/shape.h"

typedef struct splitter {
    ir_unit *ir;
    const shapes *uniformity;
    map roots;   // value -> its root; absent while the analysis has not reached it
    map offsets; // value -> its distance from the root
} splitter;

static bool is_uniform(const splitter *state, LLVMValueRef value)
{
    return shape_is_uniform(shape_of(state->uniformity, value));
}

// The operand that a uniform step starts from; NULL for any other instruction.
static LLVMValueRef origin_of_step(const splitter *state, LLVMValueRef step)
{
    LLVMOpcode opcode = ir_opcode(step);
    if (opcode != LLVMAdd && opcode != LLVMSub && !address_is_step(step))
        return NULL;
    unsigned origin = opcode == LLVMAdd && is_uniform(state, LLVMGetOperand(step, 0));
    for (unsigned i = 0; i < ir_input_count(step); i++)
        if (i != origin && !is_uniform(state, LLVMGetOperand(step, i)))
            return NULL;
    return LLVMGetOperand(step, origin);
}

static LLVMValueRef known_root(const splitter *state, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && !is_uniform(state, value) ? map_get(&state->roots, value)
                                                                  : value;
}

static LLVMValueRef infer_root(const splitter *state, const cfg_block *block, LLVMValueRef value)
{
    LLVMValueRef origin = origin_of_step(state, value), shared = NULL;
    if (origin)
        return known_root(state, origin);
    if (!LLVMIsAPHINode(value) || state->uniformity->flow[block->index].joins ||
        map_get(&state->roots, value) == value)
        return value;
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++) {
        LLVMValueRef root = known_root(state, LLVMGetIncomingValue(value, i));
        if (root && shared && root != shared)
            return value;
        shared = root ? root : shared;
    }
    return shared;
}

// Optimistic: a phi takes its first input's root until its way back says otherwise. One that has
// become its own root stays so, which ends the iteration.
static void find_roots(splitter *state)
{
    const cfg *graph = state->uniformity->graph;
    for (bool changed = true; changed;) {
        changed = false;
        for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count;
             block++) {
            IR_EACH_INSTRUCTION (value, block->llvm) {
                LLVMValueRef root = infer_root(state, block, value);
                if (root == map_get(&state->roots, value) || is_uniform(state, value))
                    continue;
                map_put(state->ir->memory, &state->roots, value, root);
                changed = true;
            }
        }
    }
}

static bool is_pointer(LLVMValueRef value)
{
    return ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
}

static LLVMValueRef offset_of(void *data, LLVMValueRef value);

static LLVMValueRef offset_of_step(splitter *state, LLVMValueRef step)
{
    ir_unit *ir = state->ir;
    LLVMValueRef origin = origin_of_step(state, step), offset = offset_of(state, origin);
    LLVMPositionBuilderBefore(ir->builder, step);
    if (!is_pointer(step))
        return LLVMBuildBinOp(ir->builder, ir_opcode(step), offset,
                              LLVMGetOperand(step, origin == LLVMGetOperand(step, 0)), "");
    address sum = address_of_step(ir, step);
    offset = LLVMBuildAdd(ir->builder, offset, ir_integer(ir->i64, sum.offset), "");
    VECTOR_EACH (term, &sum.terms) {
        LLVMValueRef index = LLVMBuildIntCast2(ir->builder, term->index, ir->i64, true, "");
        index = LLVMBuildMul(ir->builder, index, ir_integer(ir->i64, term->scale), "");
        offset = LLVMBuildAdd(ir->builder, offset, index, "");
    }
    return offset;
}

static LLVMValueRef offset_of(void *data, LLVMValueRef value)
{
    splitter *state = data;
    ir_unit *ir = state->ir;
    LLVMTypeRef type = is_pointer(value) ? ir->i64 : LLVMTypeOf(value);
    if (known_root(state, value) == value)
        return ir_integer(type, 0);
    LLVMValueRef offset = map_get(&state->offsets, value);
    if (offset)
        return offset;
    if (LLVMIsAPHINode(value))
        return ir_mirror_phi(ir, value, type, &state->offsets, offset_of, state);
    offset = offset_of_step(state, value);
    map_put(ir->memory, &state->offsets, value, offset);
    return offset;
}

// Without barriers a strided index costs nothing as it is, and keeps its promise not to wrap. A
// pointer hides its object, which gathers need.
static bool is_worth_splitting(const item *work, LLVMValueRef phi)
{
    return is_pointer(phi) || (work->has_barriers && (LLVMTypeOf(phi) == work->ir->i32 ||
                                                      LLVMTypeOf(phi) == work->ir->i64));
}

bool canonical_inductions(item *work)
{
    ir_unit *ir = work->ir;
    if (!cfg_has_cycles(ir->memory, work->function))
        return false;
    const cfg *graph = cfg_build(ir, work->function);
    splitter state = {ir, .uniformity = shapes_across_group(ir, graph)};
    find_roots(&state);

    ir_values phis = {0};
    IR_EACH_IN_FUNCTION (phi, work->function)
        if (LLVMIsAPHINode(phi) && is_worth_splitting(work, phi) && known_root(&state, phi) != phi)
            VECTOR_PUSH(ir->memory, &phis, phi);
    VECTOR_EACH (phi, &phis)
        offset_of(&state, *phi);
    VECTOR_EACH (phi, &phis) {
        LLVMValueRef root = known_root(&state, *phi), offset = offset_of(&state, *phi);
        LLVMValueRef place = *phi;
        while (LLVMIsAPHINode(place))
            place = LLVMGetNextInstruction(place);
        LLVMPositionBuilderBefore(ir->builder, place);
        LLVMReplaceAllUsesWith(*phi, is_pointer(*phi)
                                         ? ir_byte_offset(ir, root, offset)
                                         : LLVMBuildAdd(ir->builder, root, offset, ""));
    }
    return phis.count;
}
