// No CPU divides integers in SIMD lanes, but a floating-point quotient with enough bits is exact
// after truncation. With the dividend moved half a unit outwards, so is the product with a
// reciprocal, which a uniform divisor makes cheap.
#include "compiler/ir/bridge.h"
#include "compiler/simd/emitter.h"

// `divisor` may be a scalar.
static LLVMValueRef quotient_by_floats(emitter *out, LLVMValueRef dividend, LLVMValueRef divisor,
                                       bool is_signed)
{
    LLVMBuilderRef builder = out->builder;
    LLVMTypeRef type = LLVMTypeOf(dividend);
    LLVMTypeRef real = LLVMGetIntTypeWidth(LLVMGetElementType(type)) <= 16
                           ? LLVMFloatTypeInContext(out->ir->context)
                           : LLVMDoubleTypeInContext(out->ir->context);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    dividend = LLVMBuildCast(builder, to_real, dividend, simd_type(out, real), "");
    divisor =
        LLVMBuildCast(builder, to_real, divisor, ir_with_element(LLVMTypeOf(divisor), real), "");
    LLVMValueRef quotient;
    if (LLVMTypeOf(divisor) == real) {
        LLVMValueRef reciprocal =
            simd_splat(out, LLVMBuildFDiv(builder, LLVMConstReal(real, 1), divisor, ""));
        LLVMValueRef half = simd_splat(out, LLVMConstReal(real, 0.5));
        if (is_signed)
            half = ir_combine(out->ir, "llvm.copysign", half, dividend);
        quotient =
            LLVMBuildFMul(builder, LLVMBuildFAdd(builder, dividend, half, ""), reciprocal, "");
    } else {
        quotient = LLVMBuildFDiv(builder, dividend, divisor, "");
    }
    return LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, type, "");
}

static LLVMValueRef in_lanes(emitter *out, LLVMValueRef value)
{
    return ir_is_scalar(LLVMTypeOf(value)) ? simd_splat(out, value) : value;
}

static LLVMValueRef divide_by_floats(emitter *out, LLVMValueRef division, LLVMValueRef dividend,
                                     LLVMValueRef divisor, bool is_signed)
{
    LLVMValueRef quotient = quotient_by_floats(out, dividend, divisor, is_signed);
    if (!ir_is_remainder(division))
        return quotient;
    return LLVMBuildSub(out->builder, dividend,
                        LLVMBuildMul(out->builder, quotient, in_lanes(out, divisor), ""), "");
}

// LLVM multiplies by the inverse of a constant, and otherwise divides lane by lane.
static LLVMValueRef divide_as_integers(emitter *out, LLVMValueRef division, LLVMValueRef dividend,
                                       LLVMValueRef divisor, LLVMValueRef mask)
{
    divisor = in_lanes(out, divisor);
    if (!bridge_is_speculatable(division))
        divisor = simd_blend(out, mask, divisor, ir_integer(LLVMTypeOf(divisor), 1));
    return LLVMBuildBinOp(out->builder, ir_opcode(division), dividend, divisor, "");
}

static LLVMValueRef low_words(emitter *out, LLVMValueRef value)
{
    return LLVMBuildTrunc(out->builder, value, ir_with_element(LLVMTypeOf(value), out->ir->i32),
                          "");
}

// Most 64-bit operands are indices that would fit 31 bits.
static LLVMValueRef divide_wide(emitter *out, LLVMValueRef division, LLVMValueRef dividend,
                                LLVMValueRef divisor, LLVMValueRef mask)
{
    LLVMTypeRef type = LLVMTypeOf(dividend);
    LLVMValueRef both = LLVMBuildOr(out->builder, dividend, in_lanes(out, divisor), "");
    LLVMValueRef is_large =
        LLVMBuildICmp(out->builder, LLVMIntUGT, both, ir_integer(type, INT32_MAX), "");
    is_large = LLVMBuildFreeze(out->builder, is_large, ""); // poison must stay in its own lane
    ir_choice choice = ir_if(out->ir, simd_any(out, simd_restrict(out, mask, is_large)));
    LLVMValueRef large = divide_as_integers(out, division, dividend, divisor, mask);
    ir_else(out->ir, &choice);
    LLVMValueRef result = LLVMBuildZExt(
        out->builder,
        divide_by_floats(out, division, low_words(out, dividend), low_words(out, divisor), true),
        type, "");
    ir_end_if_merging(out->ir, choice, &large, &result, 1);
    return result;
}

LLVMValueRef simd_division(emitter *out, LLVMValueRef division, unsigned part)
{
    LLVMValueRef dividend = simd_vector(out, LLVMGetOperand(division, 0), part);
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    divisor = shape_is_uniform_in_row(shape_of(out->known, divisor))
                  ? simd_base(out, divisor, simd_row_of(out, part))
                  : simd_vector(out, divisor, part);
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, division), part);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(division));
    if (LLVMIsAConstant(divisor) || (bits > 32 && (bits != 64 || out->known->is_quick)))
        return divide_as_integers(out, division, dividend, divisor, mask);
    if (bits == 64)
        return divide_wide(out, division, dividend, divisor, mask);
    return divide_by_floats(out, division, dividend, divisor,
                            ir_opcode(division) == LLVMSDiv || ir_opcode(division) == LLVMSRem);
}
