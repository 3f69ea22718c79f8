// Lanes that update one address with an associative operation share a single atomic.
#include "compiler/ir/reductions.h"
#include "compiler/simd/emitter.h"

bool simd_atomic_is_shared(const shapes *known, LLVMValueRef update)
{
    const reduction *operation = LLVMIsAAtomicRMWInst(update) ? reduction_of(update) : NULL;
    return operation && shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(update, 0))) &&
           (!ir_is_used(update) || operation->merge == LLVMAtomicRMWBinOpAdd);
}

// For each lane, the sum of the lanes before it.
static LLVMValueRef sums_before(emitter *out, LLVMValueRef values)
{
    unsigned width = out->layout.width;
    LLVMValueRef sums = values, lanes[SIMD_MAX_WIDTH];
    for (unsigned distance = 1; distance < width; distance *= 2) {
        for (unsigned i = 0; i < width; i++)
            lanes[i] = ir_integer(out->ir->i32, i < distance ? width : i - distance);
        LLVMValueRef shifted = LLVMBuildShuffleVector(
            out->builder, sums, LLVMConstNull(LLVMTypeOf(sums)), LLVMConstVector(lanes, width), "");
        sums = LLVMBuildAdd(out->builder, sums, shifted, "");
    }
    return LLVMBuildSub(out->builder, sums, values, "");
}

LLVMValueRef simd_atomic(emitter *out, LLVMValueRef update, unsigned part)
{
    if (!simd_atomic_is_shared(out->known, update))
        return simd_lane_by_lane(out, update, part);

    ir_unit *ir = out->ir;
    LLVMTypeRef type = simd_type(out, LLVMTypeOf(update));
    const reduction *operation = reduction_of(update);
    LLVMValueRef neutral = simd_splat(out, reduction_neutral(operation, LLVMTypeOf(update)));
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, update), part);
    LLVMValueRef values =
        simd_blend(out, mask, simd_vector(out, LLVMGetOperand(update, 1), part), neutral);

    LLVMValueRef before = ir_result_variable(ir, LLVMTypeOf(update));
    ir_choice choice = ir_if(ir, simd_any(out, mask));
    LLVMValueRef inputs[] = {
        simd_base(out, LLVMGetOperand(update, 0), simd_row_of(out, part)),
        ir_call(ir, ir_intrinsic(ir, operation->across_lanes, &type, 1), &values)};
    ir_set_result(ir, before, ir_copy(ir, update, inputs));
    ir_end_if(ir, choice);
    if (!ir_is_used(update))
        return NULL;
    LLVMOpcode step = LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpAdd ? LLVMAdd : LLVMSub;
    return LLVMBuildBinOp(out->builder, step, simd_splat(out, ir_get_result(ir, before)),
                          sums_before(out, values), "");
}
