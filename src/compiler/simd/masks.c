// Masks: vectors of one bit for each lane.
#include "compiler/simd/emitter.h"

// The union of `count` parts that are `step` apart.
static LLVMValueRef union_of(emitter *out, const lane_mask *mask, unsigned first, unsigned step,
                             unsigned count)
{
    LLVMValueRef lanes = mask->parts[first];
    for (unsigned i = 1; i < count; i++)
        lanes = LLVMBuildOr(out->builder, lanes, mask->parts[first + i * step], "");
    return lanes;
}

LLVMValueRef simd_mask_of(emitter *out, shape form, unsigned part)
{
    if (!out->mask)
        return NULL;
    return union_of(out, out->mask, part, out->layout.columns, form.per_row ? 1 : out->layout.rows);
}

LLVMValueRef simd_row_is_active(emitter *out, unsigned row)
{
    return simd_any(out,
                    union_of(out, out->mask, row * out->layout.columns, 1, out->layout.columns));
}

LLVMValueRef simd_any_part(emitter *out, const lane_mask *mask)
{
    return simd_any(out, union_of(out, mask, 0, 1, out->part_count));
}

LLVMValueRef simd_all_parts(emitter *out, const lane_mask *mask)
{
    LLVMValueRef lanes = mask->parts[0];
    for (unsigned i = 1; i < out->part_count; i++)
        lanes = LLVMBuildAnd(out->builder, lanes, mask->parts[i], "");
    return simd_all(out, lanes);
}

LLVMValueRef simd_mask_bits(emitter *out, LLVMValueRef mask)
{
    LLVMTypeRef bits = LLVMIntTypeInContext(out->ir->context, out->layout.width);
    return mask ? LLVMBuildBitCast(out->builder, mask, bits, "") : LLVMConstAllOnes(bits);
}

LLVMValueRef simd_last_lane(emitter *out, LLVMValueRef mask)
{
    ir_unit *ir = out->ir;
    LLVMValueRef bits =
        LLVMBuildZExtOrBitCast(out->builder, simd_mask_bits(out, mask), ir->i64, "");
    return LLVMBuildXor(out->builder, ir_combine(ir, "llvm.ctlz", bits, ir_integer(ir->i1, 1)),
                        ir_integer(ir->i64, 63), "");
}

LLVMValueRef simd_any(emitter *out, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(out->builder, simd_mask_bits(out, mask), "");
}

LLVMValueRef simd_all(emitter *out, LLVMValueRef mask)
{
    return LLVMBuildICmp(out->builder, LLVMIntEQ, simd_mask_bits(out, mask),
                         simd_mask_bits(out, NULL), "");
}

LLVMValueRef simd_restrict(emitter *out, LLVMValueRef mask, LLVMValueRef condition)
{
    return simd_blend(out, mask, condition, LLVMConstNull(LLVMTypeOf(condition)));
}

LLVMValueRef simd_lanes(emitter *out, LLVMValueRef mask)
{
    return mask ? mask : LLVMConstAllOnes(simd_type(out, out->ir->i1));
}
