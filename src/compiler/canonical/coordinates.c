// Coordinates such as `clamp((int2)(x, y) + step, low, high)` are integers that happen to share a
// vector. Taken apart, each is an index that the affine analysis and the guards can read.
#include "compiler/canonical/canonical.h"

#include "base/numbers.h"

enum {
    MAX_COMPONENTS = 4,
    MAX_OPERATIONS = 24, // behind one component
};

static bool is_coordinates(const ir_unit *ir, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value), element = ir_element_type(type);
    return type != element && LLVMGetVectorSize(type) <= MAX_COMPONENTS &&
           (element == ir->i32 || element == ir->i64 || element == ir->i1);
}

// The name of the intrinsic, if the value is a minimum or a maximum.
static const char *extremum_of(LLVMValueRef value)
{
    static const char *const names[] = {"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (ir_calls(value, names[i]))
            return names[i];
    return NULL;
}

static bool works_by_component(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return LLVMIsABinaryOperator(value) || extremum_of(value) || opcode == LLVMICmp ||
           opcode == LLVMSelect || opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc;
}

// Follows a component back through the instructions that only move it. Returns a scalar, or the
// vector that computes it.
static LLVMValueRef source_of(LLVMValueRef value, unsigned *index)
{
    for (int64_t place;;) {
        if (LLVMIsAInsertElementInst(value) && ir_is_integer(LLVMGetOperand(value, 2), &place)) {
            value = LLVMGetOperand(value, place == *index);
        } else if (LLVMIsAShuffleVectorInst(value) && LLVMGetMaskValue(value, *index) >= 0) {
            unsigned chosen = LLVMGetMaskValue(value, *index);
            unsigned length = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(value, 0)));
            value = LLVMGetOperand(value, chosen / length);
            *index = chosen % length;
        } else {
            return value;
        }
    }
}

static bool is_vector(LLVMValueRef value)
{
    return ir_is_kind(LLVMTypeOf(value), LLVMVectorTypeKind);
}

// Whether it is computed from scalars, constants and arguments alone, and so is not data.
static bool comes_apart(const ir_unit *ir, LLVMValueRef value, unsigned index, unsigned *budget)
{
    value = source_of(value, &index);
    if (!is_vector(value) || LLVMIsAConstant(value) ||
        (LLVMIsALoadInst(value) && ir_metadata(ir, value, "invariant.load")))
        return true;
    if (!is_coordinates(ir, value) || !works_by_component(value) || *budget == 0)
        return false;
    --*budget;
    for (unsigned i = 0; i < ir_input_count(value); i++)
        if (!comes_apart(ir, LLVMGetOperand(value, i), index, budget))
            return false;
    return true;
}

// Each scalar operation goes where its vector one is.
static LLVMValueRef component_of(ir_unit *ir, LLVMValueRef value, unsigned index, LLVMValueRef user)
{
    LLVMBuilderRef builder = ir->builder;
    value = source_of(value, &index);
    if (!is_vector(value))
        return value;
    if (!works_by_component(value)) {
        LLVMPositionBuilderBefore(builder, user);
        return LLVMBuildExtractElement(builder, value, ir_integer(ir->i32, index), "");
    }
    LLVMValueRef in[3] = {0};
    for (unsigned i = 0; i < ir_input_count(value); i++)
        in[i] = component_of(ir, LLVMGetOperand(value, i), index, value);
    LLVMPositionBuilderBefore(builder, value);
    if (extremum_of(value))
        return ir_combine(ir, extremum_of(value), in[0], in[1]);
    if (LLVMIsAICmpInst(value))
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(value), in[0], in[1], "");
    if (LLVMIsASelectInst(value))
        return LLVMBuildSelect(builder, in[0], in[1], in[2], "");
    if (LLVMIsACastInst(value))
        return LLVMBuildCast(builder, ir_opcode(value), in[0], ir_element_type(LLVMTypeOf(value)),
                             "");
    return LLVMBuildBinOp(builder, ir_opcode(value), in[0], in[1], "");
}

bool canonical_coordinates(item *work)
{
    ir_unit *ir = work->ir;
    bool changed = false;
    IR_EACH_IN_FUNCTION (extraction, work->function) {
        int64_t index;
        unsigned budget = MAX_OPERATIONS;
        if (!LLVMIsAExtractElementInst(extraction))
            continue;
        LLVMValueRef whole = LLVMGetOperand(extraction, 0);
        if (!is_coordinates(ir, whole) || !works_by_component(whole) ||
            !ir_is_integer(LLVMGetOperand(extraction, 1), &index) ||
            (uint64_t)index >= LLVMGetVectorSize(LLVMTypeOf(whole)) ||
            !comes_apart(ir, whole, index, &budget))
            continue;
        ir_replace(extraction, component_of(ir, whole, index, extraction));
        changed = true;
    }
    return changed;
}
