// Conversions between numbers, and casts of pointers and bits.
#include "base/numbers.h"
#include "compiler/frontend/spirv/built_ins.h"

enum {
    FROM_SIGNED = 1 << 0,
    FROM_FLOAT = 1 << 1,
    TO_SIGNED = 1 << 2,
    TO_FLOAT = 1 << 3,
    SATURATING = 1 << 4,
};

const char *spirv_rounding_suffix(spirv_reader *reader, uint32_t mode)
{
    static const char *const suffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    spirv_require(reader, mode < COUNT_OF(suffixes), "the rounding mode is unknown");
    return suffixes[mode];
}

static LLVMValueRef convert_plainly(spirv_reader *reader, LLVMValueRef value, int kind)
{
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMOpcode opcode = LLVMGetCastOpcode(value, kind & FROM_SIGNED, type, kind & TO_SIGNED);
    return LLVMBuildCast(reader->builder, opcode, value, type, "");
}

static bool is_numbers(LLVMTypeRef type, bool floats)
{
    return floats ? spirv_has_floats(type) : spirv_has_integers(type);
}

static LLVMValueRef convert(spirv_reader *reader)
{
    int kind = reader->rule->detail;
    LLVMValueRef value = spirv_operand(reader, 0);
    LLVMTypeRef from = LLVMTypeOf(value), to = spirv_result_type(reader);
    spirv_require(reader,
                  is_numbers(from, kind & FROM_FLOAT) && is_numbers(to, kind & TO_FLOAT) &&
                      spirv_lanes(from) == spirv_lanes(to),
                  "the result type does not suit the operand");

    bool saturating =
        !(kind & TO_FLOAT) &&
        ((kind & SATURATING) || spirv_result_has(reader, SpvDecorationSaturatedConversion));
    const spirv_instruction *rounding =
        kind & (FROM_FLOAT | TO_FLOAT)
            ? spirv_decoration_of(reader, reader->current->id, SpvDecorationFPRoundingMode)
            : NULL;
    if (!saturating && !rounding)
        return convert_plainly(reader, value, kind);
    const char *name = arena_printf(
        reader->memory, "convert_%s%s%s", spirv_number_type_name(reader, to, kind & TO_SIGNED),
        saturating ? "_sat" : "",
        rounding ? spirv_rounding_suffix(reader, spirv_word_of(reader, rounding, 0)) : "");
    return SPIRV_CALL(reader, to, name, spirv_argument_at(reader, 0, kind & FROM_SIGNED));
}

// `detail` is the direction.
static LLVMValueRef convert_bfloat16(spirv_reader *reader)
{
    spirv_require_capability(reader, SPIRV_CAPABILITY_BFLOAT16);
    LLVMTypeRef type = spirv_result_type(reader);
    unsigned lanes = spirv_lanes(type);
    bool widens = reader->rule->detail == TO_FLOAT;
    spirv_require(reader, spirv_bits(reader, type) == (widens ? 32 : 16),
                  "the result has the wrong width");
    const char *name =
        widens
            ? arena_printf(reader->memory, "intel_convert_as_bfloat16%.0u_float%.0u", lanes, lanes)
            : arena_printf(reader->memory, "intel_convert_bfloat16%.0u_as_ushort%.0u", lanes,
                           lanes);
    return SPIRV_CALL(reader, type, name, spirv_argument_at(reader, 0, false));
}

static bool is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

LLVMValueRef spirv_to_generic(spirv_reader *reader, LLVMValueRef pointer)
{
    spirv_require(reader, is_pointer(LLVMTypeOf(pointer)), "an operand is not a pointer");
    return LLVMBuildPointerCast(reader->builder, pointer,
                                LLVMPointerTypeInContext(reader->context, SPIRV_GENERIC_SPACE), "");
}

static uint64_t total_bits(spirv_reader *reader, LLVMTypeRef type)
{
    return spirv_bits(reader, type) * max_u64(spirv_lanes(type), 1);
}

// Serves OpBitcast and every cast of a pointer, whose integer may have any width.
static LLVMValueRef reinterpret(spirv_reader *reader)
{
    LLVMBuilderRef builder = reader->builder;
    LLVMValueRef value = spirv_operand(reader, 0);
    LLVMTypeRef from = LLVMTypeOf(value), to = spirv_result_type(reader);
    if (is_pointer(from) && is_pointer(to))
        return LLVMBuildPointerCast(builder, value, to, "");
    uint64_t bits = total_bits(reader, is_pointer(from) ? to : from);
    LLVMTypeRef integer = LLVMIntTypeInContext(reader->context, bits);
    if (is_pointer(to))
        return LLVMBuildIntToPtr(builder, LLVMBuildBitCast(builder, value, integer, ""), to, "");
    if (is_pointer(from))
        value = LLVMBuildPtrToInt(builder, value, integer, "");
    spirv_require(reader, bits == total_bits(reader, to), "the two types differ in size");
    return LLVMBuildBitCast(builder, value, to, "");
}

// Clang calls to_global and its kin by these plain names.
static LLVMValueRef cast_if_inside(spirv_reader *reader)
{
    uint32_t storage = spirv_word(reader, 1);
    const char *symbol = storage == SpvStorageClassCrossWorkgroup ? "__to_global"
                         : storage == SpvStorageClassWorkgroup    ? "__to_local"
                                                                  : "__to_private";
    LLVMValueRef pointer = spirv_operand(reader, 0);
    return spirv_call_plain(reader, symbol, &pointer, 1);
}

// A fence on all memory suits every pointer.
static LLVMValueRef fence_for_pointer(spirv_reader *reader)
{
    return spirv_integer(reader, spirv_result_type(reader),
                         SpvMemorySemanticsWorkgroupMemoryMask |
                             SpvMemorySemanticsCrossWorkgroupMemoryMask);
}

const spirv_rule spirv_conversion_rules[] = {
    {SpvOpConvertFToU, convert, .detail = FROM_FLOAT},
    {SpvOpConvertFToS, convert, .detail = FROM_FLOAT | TO_SIGNED},
    {SpvOpConvertUToF, convert, .detail = TO_FLOAT},
    {SpvOpConvertSToF, convert, .detail = FROM_SIGNED | TO_FLOAT},
    {SpvOpFConvert, convert, .detail = FROM_FLOAT | TO_FLOAT},
    {SpvOpUConvert, .translate = convert},
    {SpvOpSConvert, convert, .detail = FROM_SIGNED | TO_SIGNED},
    {SpvOpSatConvertSToU, convert, .detail = FROM_SIGNED | SATURATING},
    {SpvOpSatConvertUToS, convert, .detail = TO_SIGNED | SATURATING},
    {(SpvOp)SPIRV_OP_TO_BFLOAT16, convert_bfloat16, .detail = FROM_FLOAT},
    {(SpvOp)SPIRV_OP_FROM_BFLOAT16, convert_bfloat16, .detail = TO_FLOAT},
    {SpvOpBitcast, .translate = reinterpret},
    {SpvOpConvertPtrToU, .translate = reinterpret},
    {SpvOpConvertUToPtr, .translate = reinterpret},
    {SpvOpPtrCastToGeneric, .translate = reinterpret},
    {SpvOpGenericCastToPtr, .translate = reinterpret},
    {SpvOpGenericCastToPtrExplicit, .translate = cast_if_inside},
    {SpvOpGenericPtrMemSemantics, .translate = fence_for_pointer},
    {0},
};
