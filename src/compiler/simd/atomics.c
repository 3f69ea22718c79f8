// Lanes that update one address with an associative operation share a single atomic.
#include "base/numbers.h"
#include "compiler/simd/emitter.h"

static const struct combiner {
    LLVMAtomicRMWBinOp operation;
    const char *reduction;
    bool ones;     // the neutral value: all ones rather than all zeros,
    bool top_flip; // with the sign bit inverted
} combiners[] = {
    {LLVMAtomicRMWBinOpAdd, "llvm.vector.reduce.add", false, false},
    {LLVMAtomicRMWBinOpSub, "llvm.vector.reduce.add", false, false},
    {LLVMAtomicRMWBinOpAnd, "llvm.vector.reduce.and", true, false},
    {LLVMAtomicRMWBinOpOr, "llvm.vector.reduce.or", false, false},
    {LLVMAtomicRMWBinOpXor, "llvm.vector.reduce.xor", false, false},
    {LLVMAtomicRMWBinOpMax, "llvm.vector.reduce.smax", false, true},
    {LLVMAtomicRMWBinOpMin, "llvm.vector.reduce.smin", true, true},
    {LLVMAtomicRMWBinOpUMax, "llvm.vector.reduce.umax", false, false},
    {LLVMAtomicRMWBinOpUMin, "llvm.vector.reduce.umin", true, false},
};

static const struct combiner *find_combiner(const shapes *known, LLVMValueRef update)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    bool sums = operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub;
    if (!shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(update, 0))) ||
        (ir_is_used(update) && !sums))
        return NULL;
    for (unsigned i = 0; i < COUNT_OF(combiners); i++)
        if (combiners[i].operation == operation)
            return &combiners[i];
    return NULL;
}

bool simd_atomic_is_shared(const shapes *known, LLVMValueRef update)
{
    return LLVMIsAAtomicRMWInst(update) && find_combiner(known, update);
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
    const struct combiner *combiner = find_combiner(out->known, update);
    if (!combiner)
        return simd_lane_by_lane(out, update, part);

    ir_unit *ir = out->ir;
    LLVMTypeRef type = simd_type(out, LLVMTypeOf(update));
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(LLVMTypeOf(update)) - 1);
    LLVMValueRef neutral = ir_integer(
        type, (int64_t)((combiner->ones ? UINT64_MAX : 0) ^ (combiner->top_flip ? sign : 0)));
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, update), part);
    LLVMValueRef values =
        simd_blend(out, mask, simd_vector(out, LLVMGetOperand(update, 1), part), neutral);

    LLVMValueRef before = ir_result_variable(ir, LLVMTypeOf(update));
    ir_choice choice = ir_if(ir, simd_any(out, mask));
    LLVMValueRef inputs[] = {simd_base(out, LLVMGetOperand(update, 0), simd_row_of(out, part)),
                             ir_call(ir, ir_intrinsic(ir, combiner->reduction, &type, 1), &values)};
    ir_set_result(ir, before, ir_copy(ir, update, inputs));
    ir_end_if(ir, choice);
    if (!ir_is_used(update))
        return NULL;
    LLVMOpcode step = combiner->operation == LLVMAtomicRMWBinOpAdd ? LLVMAdd : LLVMSub;
    return LLVMBuildBinOp(out->builder, step, simd_splat(out, ir_get_result(ir, before)),
                          sums_before(out, values), "");
}
