// Arithmetic, bit operations, comparisons and logic.
#include "base/numbers.h"
#include "compiler/frontend/spirv/built_ins.h"

// The validator does not look inside OpSpecConstantOp, so the types are checked here too.
static LLVMValueRef integers(spirv_reader *reader, uint32_t index, LLVMTypeRef type)
{
    spirv_require(reader, spirv_has_integers(type), "the operands are not integers or booleans");
    return spirv_operand_of_type(reader, index, type);
}

static LLVMValueRef floats(spirv_reader *reader, uint32_t index, LLVMTypeRef type)
{
    spirv_require(reader, spirv_has_floats(type), "the operands are not floating-point numbers");
    return spirv_operand_of_type(reader, index, type);
}

static LLVMValueRef binary(spirv_reader *reader, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(reader->builder, opcode, a, b, "");
}

static LLVMValueRef with_wrap_flags(spirv_reader *reader, LLVMValueRef result)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(result);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
        LLVMSetNSW(result, spirv_result_has(reader, SpvDecorationNoSignedWrap));
        LLVMSetNUW(result, spirv_result_has(reader, SpvDecorationNoUnsignedWrap));
    }
    return result;
}

LLVMValueRef spirv_with_math_flags(spirv_reader *reader, LLVMValueRef result)
{
    static const LLVMFastMathFlags by_bit[] = {LLVMFastMathNoNaNs, LLVMFastMathNoInfs,
                                               LLVMFastMathNoSignedZeros,
                                               LLVMFastMathAllowReciprocal, LLVMFastMathAll};
    if (!LLVMIsAInstruction(result) || !LLVMCanValueUseFastMathFlags(result))
        return result;
    const spirv_instruction *mode =
        spirv_decoration_of(reader, reader->current->id, SpvDecorationFPFastMathMode);
    uint32_t mask = mode ? spirv_word_of(reader, mode, 0) : 0;
    LLVMFastMathFlags flags = reader->may_contract ? LLVMFastMathAllowContract : LLVMFastMathNone;
    for (size_t bit = 0; bit < COUNT_OF(by_bit); bit++)
        if (mask >> bit & 1)
            flags |= by_bit[bit];
    if (mask & SpvFPFastMathModeAllowContractFastINTELMask)
        flags |= LLVMFastMathAllowContract;
    if (mask & SpvFPFastMathModeAllowReassocINTELMask)
        flags |= LLVMFastMathAllowReassoc;
    LLVMSetFastMathFlags(result, flags);
    return result;
}

static LLVMValueRef integer_operation(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    return with_wrap_flags(reader, binary(reader, reader->rule->detail, integers(reader, 0, type),
                                          integers(reader, 1, type)));
}

static LLVMValueRef float_operation(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    return spirv_with_math_flags(reader, binary(reader, reader->rule->detail,
                                                floats(reader, 0, type), floats(reader, 1, type)));
}

static LLVMValueRef negate_integer(spirv_reader *reader)
{
    LLVMValueRef value = integers(reader, 0, spirv_result_type(reader));
    return with_wrap_flags(reader, LLVMBuildNeg(reader->builder, value, ""));
}

static LLVMValueRef negate_float(spirv_reader *reader)
{
    return LLVMBuildFNeg(reader->builder, floats(reader, 0, spirv_result_type(reader)), "");
}

static LLVMValueRef invert(spirv_reader *reader)
{
    return LLVMBuildNot(reader->builder, integers(reader, 0, spirv_result_type(reader)), "");
}

// Too long a shift has an undefined result, which must not become LLVM's poison.
static LLVMValueRef shift(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMValueRef value = integers(reader, 0, type);
    LLVMTypeRef count_type = spirv_scalar(LLVMTypeOf(spirv_operand(reader, 1)));
    spirv_bits(reader, count_type);
    LLVMValueRef count = LLVMBuildIntCast2(
        reader->builder, integers(reader, 1, spirv_shaped_like(count_type, type)), type, false, "");
    unsigned bits = spirv_bits(reader, type);
    count = is_power_of_two(bits)
                ? binary(reader, LLVMAnd, count, spirv_integer(reader, type, bits - 1))
                : binary(reader, LLVMURem, count, spirv_integer(reader, type, bits));
    return with_wrap_flags(reader, binary(reader, reader->rule->detail, value, count));
}

// The remainder that has the divisor's sign.
static LLVMValueRef integer_modulo(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMValueRef divisor = integers(reader, 1, type);
    LLVMValueRef rest = binary(reader, LLVMSRem, integers(reader, 0, type), divisor);
    LLVMValueRef opposed =
        LLVMBuildICmp(reader->builder, LLVMIntSLT, binary(reader, LLVMXor, rest, divisor),
                      LLVMConstNull(type), "");
    return LLVMBuildSelect(reader->builder,
                           binary(reader, LLVMAnd, opposed, spirv_is_set(reader, rest)),
                           binary(reader, LLVMAdd, rest, divisor), rest, "");
}

static LLVMValueRef float_remainder(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMValueRef dividend = floats(reader, 0, type), divisor = floats(reader, 1, type);
    if (LLVMIsConstant(dividend) && LLVMIsConstant(divisor))
        return binary(reader, LLVMFRem, dividend, divisor);
    return SPIRV_CALL(reader, type, "fmod", spirv_signed(dividend), spirv_signed(divisor));
}

static LLVMValueRef float_modulo(spirv_reader *reader)
{
    LLVMValueRef rest = float_remainder(reader), divisor = spirv_operand(reader, 1);
    LLVMValueRef aligned =
        spirv_call_intrinsic(reader, "llvm.copysign", (LLVMValueRef[]){rest, divisor}, 2);
    LLVMValueRef opposed = LLVMBuildFCmp(reader->builder, LLVMRealONE, aligned, rest, "");
    return LLVMBuildSelect(reader->builder, opposed, binary(reader, LLVMFAdd, rest, divisor),
                           aligned, "");
}

static LLVMValueRef scale_vector(spirv_reader *reader)
{
    LLVMValueRef factor = spirv_splat(reader, spirv_result_type(reader), spirv_operand(reader, 1));
    return spirv_with_math_flags(reader,
                                 binary(reader, LLVMFMul, spirv_operand(reader, 0), factor));
}

static LLVMValueRef reduce(spirv_reader *reader, LLVMOpcode opcode, LLVMValueRef vector)
{
    LLVMValueRef total = spirv_lane(reader, vector, 0);
    for (unsigned lane = 1; lane < spirv_lanes(LLVMTypeOf(vector)); lane++)
        total = binary(reader, opcode, total, spirv_lane(reader, vector, lane));
    return total;
}

static LLVMValueRef any_or_all(spirv_reader *reader)
{
    return reduce(reader, reader->rule->detail, spirv_operand(reader, 0));
}

static LLVMValueRef float_dot(spirv_reader *reader)
{
    LLVMValueRef a = spirv_operand(reader, 0), b = floats(reader, 1, LLVMTypeOf(a));
    if (spirv_lanes(LLVMTypeOf(a)) > 4)
        return reduce(reader, LLVMFAdd, binary(reader, LLVMFMul, a, b));
    return SPIRV_CALL(reader, spirv_result_type(reader), "dot", spirv_signed(a), spirv_signed(b));
}

enum {
    FIRST_SIGNED = 1,
    SECOND_SIGNED = 2
};

// A scalar operand is four packed bytes.
static LLVMValueRef dot_operand(spirv_reader *reader, uint32_t index)
{
    LLVMValueRef value = spirv_operand(reader, index);
    LLVMTypeRef result = spirv_result_type(reader);
    if (LLVMTypeOf(value) == reader->i32)
        value = LLVMBuildBitCast(reader->builder, value, LLVMVectorType(reader->i8, 4), "");
    spirv_require(reader,
                  spirv_has_integers(LLVMTypeOf(value)) &&
                      LLVMGetTypeKind(result) == LLVMIntegerTypeKind,
                  "the operands or the result are not integers");
    return LLVMBuildIntCast2(reader->builder, value, spirv_shaped_like(result, LLVMTypeOf(value)),
                             reader->rule->detail >> index & 1, "");
}

static LLVMValueRef integer_dot(spirv_reader *reader)
{
    LLVMValueRef a = dot_operand(reader, 0), b = dot_operand(reader, 1);
    spirv_require(reader, LLVMTypeOf(a) == LLVMTypeOf(b), "the operands differ in length");
    LLVMValueRef sum = reduce(reader, LLVMAdd, binary(reader, LLVMMul, a, b));
    if (!reader->rule->name)
        return sum;
    LLVMValueRef values[] = {sum, integers(reader, 2, LLVMTypeOf(sum))};
    return spirv_call_intrinsic(reader, reader->rule->name, values, 2);
}

static LLVMValueRef pair(spirv_reader *reader, LLVMValueRef low, LLVMValueRef high)
{
    LLVMValueRef result = LLVMGetPoison(spirv_result_type(reader));
    result = LLVMBuildInsertValue(reader->builder, result, low, 0, "");
    return LLVMBuildInsertValue(reader->builder, result, high, 1, "");
}

static LLVMValueRef with_carry(spirv_reader *reader)
{
    LLVMValueRef a = spirv_operand(reader, 0), b = integers(reader, 1, LLVMTypeOf(a));
    LLVMValueRef result = binary(reader, reader->rule->detail, a, b);
    LLVMValueRef carry = LLVMBuildICmp(reader->builder, LLVMIntULT,
                                       reader->rule->detail == LLVMAdd ? result : a, b, "");
    return pair(reader, result, LLVMBuildZExt(reader->builder, carry, LLVMTypeOf(a), ""));
}

static LLVMValueRef multiply_extended(spirv_reader *reader)
{
    spirv_argument a = spirv_argument_at(reader, 0, reader->rule->detail);
    spirv_argument b = spirv_argument_at(reader, 1, reader->rule->detail);
    return pair(reader, binary(reader, LLVMMul, a.value, b.value),
                SPIRV_CALL(reader, LLVMTypeOf(a.value), "mul_hi", a, b));
}

static LLVMValueRef count_or_reverse_bits(spirv_reader *reader)
{
    LLVMValueRef value = spirv_operand(reader, 0);
    return LLVMBuildIntCast2(reader->builder,
                             spirv_call_intrinsic(reader, reader->rule->name, &value, 1),
                             spirv_result_type(reader), false, "");
}

// The last two operands are an offset and a count, of any width.
static LLVMValueRef bit_field(spirv_reader *reader)
{
    spirv_argument arguments[4];
    unsigned count = reader->rule->detail;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef value = spirv_operand(reader, i);
        arguments[i] = spirv_unsigned(
            i < count - 2 ? value
                          : LLVMBuildIntCast2(reader->builder, value, reader->i32, false, ""));
    }
    return spirv_call(reader, spirv_result_type(reader), reader->rule->name, arguments, count);
}

static LLVMValueRef compare_integers(spirv_reader *reader)
{
    LLVMTypeRef type = LLVMTypeOf(spirv_operand(reader, 0));
    return LLVMBuildICmp(reader->builder, reader->rule->detail, integers(reader, 0, type),
                         integers(reader, 1, type), "");
}

static LLVMValueRef compare_floats(spirv_reader *reader)
{
    LLVMTypeRef type = LLVMTypeOf(spirv_operand(reader, 0));
    return spirv_with_math_flags(reader, LLVMBuildFCmp(reader->builder, reader->rule->detail,
                                                       floats(reader, 0, type),
                                                       floats(reader, 1, type), ""));
}

static LLVMValueRef classify(spirv_reader *reader)
{
    LLVMValueRef value = spirv_operand(reader, 0);
    LLVMTypeRef type = LLVMTypeOf(value), result = reader->i32;
    if (spirv_lanes(type))
        result = spirv_shaped_like(LLVMIntTypeInContext(reader->context, spirv_bits(reader, type)),
                                   type);
    return spirv_is_set(reader,
                        SPIRV_CALL(reader, result, reader->rule->name, spirv_signed(value)));
}

const spirv_rule spirv_arithmetic_rules[] = {
    {SpvOpIAdd, integer_operation, .detail = LLVMAdd},
    {SpvOpISub, integer_operation, .detail = LLVMSub},
    {SpvOpIMul, integer_operation, .detail = LLVMMul},
    {SpvOpUDiv, integer_operation, .detail = LLVMUDiv},
    {SpvOpSDiv, integer_operation, .detail = LLVMSDiv},
    {SpvOpUMod, integer_operation, .detail = LLVMURem},
    {SpvOpSRem, integer_operation, .detail = LLVMSRem},
    {SpvOpSMod, .translate = integer_modulo},
    {SpvOpSNegate, .translate = negate_integer},
    {SpvOpIAddCarry, with_carry, .detail = LLVMAdd},
    {SpvOpISubBorrow, with_carry, .detail = LLVMSub},
    {SpvOpUMulExtended, multiply_extended, .detail = false},
    {SpvOpSMulExtended, multiply_extended, .detail = true},
    {SpvOpUDot, .translate = integer_dot},
    {SpvOpSDot, integer_dot, .detail = FIRST_SIGNED | SECOND_SIGNED},
    {SpvOpSUDot, integer_dot, .detail = FIRST_SIGNED},
    {SpvOpUDotAccSat, integer_dot, 0, "llvm.uadd.sat"},
    {SpvOpSDotAccSat, integer_dot, FIRST_SIGNED | SECOND_SIGNED, "llvm.sadd.sat"},
    {SpvOpSUDotAccSat, integer_dot, FIRST_SIGNED, "llvm.sadd.sat"},

    {SpvOpFAdd, float_operation, .detail = LLVMFAdd},
    {SpvOpFSub, float_operation, .detail = LLVMFSub},
    {SpvOpFMul, float_operation, .detail = LLVMFMul},
    {SpvOpFDiv, float_operation, .detail = LLVMFDiv},
    {SpvOpFRem, .translate = float_remainder},
    {SpvOpFMod, .translate = float_modulo},
    {SpvOpFNegate, .translate = negate_float},
    {SpvOpVectorTimesScalar, .translate = scale_vector},
    {SpvOpDot, .translate = float_dot},

    {SpvOpBitwiseAnd, integer_operation, .detail = LLVMAnd},
    {SpvOpBitwiseOr, integer_operation, .detail = LLVMOr},
    {SpvOpBitwiseXor, integer_operation, .detail = LLVMXor},
    {SpvOpNot, .translate = invert},
    {SpvOpShiftLeftLogical, shift, .detail = LLVMShl},
    {SpvOpShiftRightLogical, shift, .detail = LLVMLShr},
    {SpvOpShiftRightArithmetic, shift, .detail = LLVMAShr},
    {SpvOpBitCount, count_or_reverse_bits, .name = "llvm.ctpop"},
    {SpvOpBitReverse, count_or_reverse_bits, .name = "llvm.bitreverse"},
    {SpvOpBitFieldInsert, bit_field, 4, "bitfield_insert"},
    {SpvOpBitFieldSExtract, bit_field, 3, "bitfield_extract_signed"},
    {SpvOpBitFieldUExtract, bit_field, 3, "bitfield_extract_unsigned"},

    {SpvOpLogicalAnd, integer_operation, .detail = LLVMAnd},
    {SpvOpLogicalOr, integer_operation, .detail = LLVMOr},
    {SpvOpLogicalNot, .translate = invert},
    {SpvOpLogicalEqual, compare_integers, .detail = LLVMIntEQ},
    {SpvOpLogicalNotEqual, compare_integers, .detail = LLVMIntNE},
    {SpvOpAny, any_or_all, .detail = LLVMOr},
    {SpvOpAll, any_or_all, .detail = LLVMAnd},

    {SpvOpIEqual, compare_integers, .detail = LLVMIntEQ},
    {SpvOpINotEqual, compare_integers, .detail = LLVMIntNE},
    {SpvOpULessThan, compare_integers, .detail = LLVMIntULT},
    {SpvOpULessThanEqual, compare_integers, .detail = LLVMIntULE},
    {SpvOpUGreaterThan, compare_integers, .detail = LLVMIntUGT},
    {SpvOpUGreaterThanEqual, compare_integers, .detail = LLVMIntUGE},
    {SpvOpSLessThan, compare_integers, .detail = LLVMIntSLT},
    {SpvOpSLessThanEqual, compare_integers, .detail = LLVMIntSLE},
    {SpvOpSGreaterThan, compare_integers, .detail = LLVMIntSGT},
    {SpvOpSGreaterThanEqual, compare_integers, .detail = LLVMIntSGE},

    {SpvOpFOrdEqual, compare_floats, .detail = LLVMRealOEQ},
    {SpvOpFOrdNotEqual, compare_floats, .detail = LLVMRealONE},
    {SpvOpFOrdLessThan, compare_floats, .detail = LLVMRealOLT},
    {SpvOpFOrdLessThanEqual, compare_floats, .detail = LLVMRealOLE},
    {SpvOpFOrdGreaterThan, compare_floats, .detail = LLVMRealOGT},
    {SpvOpFOrdGreaterThanEqual, compare_floats, .detail = LLVMRealOGE},
    {SpvOpFUnordEqual, compare_floats, .detail = LLVMRealUEQ},
    {SpvOpFUnordNotEqual, compare_floats, .detail = LLVMRealUNE},
    {SpvOpFUnordLessThan, compare_floats, .detail = LLVMRealULT},
    {SpvOpFUnordLessThanEqual, compare_floats, .detail = LLVMRealULE},
    {SpvOpFUnordGreaterThan, compare_floats, .detail = LLVMRealUGT},
    {SpvOpFUnordGreaterThanEqual, compare_floats, .detail = LLVMRealUGE},
    {SpvOpLessOrGreater, compare_floats, .detail = LLVMRealONE},
    {SpvOpOrdered, compare_floats, .detail = LLVMRealORD},
    {SpvOpUnordered, compare_floats, .detail = LLVMRealUNO},
    {SpvOpIsNan, classify, .name = "isnan"},
    {SpvOpIsInf, classify, .name = "isinf"},
    {SpvOpIsFinite, classify, .name = "isfinite"},
    {SpvOpIsNormal, classify, .name = "isnormal"},
    {SpvOpSignBitSet, classify, .name = "signbit"},
    {0},
};
