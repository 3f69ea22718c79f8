// Constants. The runtime has already written the values of specialisation constants into them.
#include "base/numbers.h"
#include "compiler/frontend/spirv/reader.h"
#include "weft/image.h"

#include <string.h>

LLVMValueRef spirv_integer(spirv_reader *reader, LLVMTypeRef type, uint64_t number)
{
    spirv_require(reader, spirv_has_integers(type), "a type is not one of integers");
    uint64_t mask = UINT64_MAX >> (64 - min_u64(spirv_bits(reader, type), 64));
    return spirv_splat(reader, type, LLVMConstInt(spirv_scalar(type), number & mask, false));
}

LLVMValueRef spirv_resize(spirv_reader *reader, LLVMValueRef value, LLVMTypeRef type)
{
    spirv_require(reader, LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind,
                  "an operand is not an integer");
    return LLVMBuildIntCast2(reader->builder, value, type, false, "");
}

static LLVMValueRef truth(spirv_reader *reader)
{
    return LLVMConstInt(reader->i1, reader->rule->detail, false);
}

static LLVMValueRef number(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_scalar(spirv_result_type(reader));
    unsigned bits = spirv_bits(reader, type);
    spirv_require(reader, reader->current->count == divide_up(bits, 32),
                  "the number does not suit its type");
    uint64_t *pieces = ARENA_NEW(reader->memory, uint64_t, divide_up(bits, 64));
    memcpy(pieces, reader->current->operands, reader->current->count * sizeof(uint32_t));
    LLVMTypeRef integer = LLVMIntTypeInContext(reader->context, bits);
    return LLVMConstBitCast(LLVMConstIntOfArbitraryPrecision(integer, divide_up(bits, 64), pieces),
                            type);
}

LLVMValueRef spirv_constant_composite(LLVMTypeRef type, LLVMValueRef *members, unsigned count)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMConstVector(members, count);
    case LLVMArrayTypeKind:
        return LLVMConstArray2(LLVMGetElementType(type), members, count);
    default:
        return LLVMConstNamedStruct(type, members, count);
    }
}

static LLVMValueRef composite(spirv_reader *reader)
{
    uint32_t count = reader->current->count;
    spirv_require_all_members(reader);
    LLVMValueRef *members = ARENA_NEW(reader->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t type = spirv_member_type(reader, reader->current->type, i);
        members[i] = spirv_operand_of_type(reader, i, spirv_type(reader, type));
        spirv_require(reader, LLVMIsConstant(members[i]), "a member is not a constant");
    }
    return spirv_constant_composite(spirv_result_type(reader), members, count);
}

static LLVMValueRef null_or_undefined(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    spirv_size(reader, type);
    return reader->current->opcode == SpvOpUndef ? LLVMGetUndef(type) : LLVMConstNull(type);
}

// SPIR-V numbers the addressing modes in the order of the API's.
static LLVMValueRef sampler(spirv_reader *reader)
{
    bool linear = spirv_word(reader, 2) == SpvSamplerFilterModeLinear;
    uint64_t bits = spirv_word(reader, 0) * WEFT_SAMPLER_ADDRESS_STEP |
                    (spirv_word(reader, 1) ? WEFT_SAMPLER_NORMALIZED : 0) |
                    (linear ? WEFT_SAMPLER_LINEAR : WEFT_SAMPLER_NEAREST);
    return LLVMConstIntToPtr(LLVMConstInt(reader->i64, bits, false),
                             LLVMPointerTypeInContext(reader->context, SPACE_CONSTANT));
}

// LLVM's builder folds an instruction whose operands are constants. Whatever it cannot fold lands
// in a function that is thrown away.
static LLVMValueRef operation(spirv_reader *reader)
{
    const spirv_instruction *outer = reader->current;
    spirv_instruction *inner = ARENA_NEW(reader->memory, spirv_instruction, 1);
    *inner = (spirv_instruction){spirv_word(reader, 0), outer->type, outer->id, outer->operands + 1,
                                 outer->count - 1};
    LLVMValueRef scratch =
        LLVMAddFunction(reader->module, "", LLVMFunctionType(reader->none, NULL, 0, false));
    LLVMPositionBuilderAtEnd(reader->builder,
                             LLVMAppendBasicBlockInContext(reader->context, scratch, ""));
    LLVMValueRef value = spirv_apply(reader, inner);
    spirv_require(reader, value && LLVMIsConstant(value),
                  "this operation is not supported in a specialisation constant");
    LLVMClearInsertionPosition(reader->builder);
    LLVMDeleteFunction(scratch);
    return value;
}

const spirv_rule spirv_constant_rules[] = {
    {SpvOpConstantTrue, truth, .detail = true},
    {SpvOpConstantFalse, truth, .detail = false},
    {SpvOpSpecConstantTrue, truth, .detail = true},
    {SpvOpSpecConstantFalse, truth, .detail = false},
    {SpvOpConstant, .translate = number},
    {SpvOpSpecConstant, .translate = number},
    {SpvOpConstantComposite, .translate = composite},
    {SpvOpSpecConstantComposite, .translate = composite},
    {SpvOpConstantNull, .translate = null_or_undefined},
    {SpvOpUndef, .translate = null_or_undefined},
    {SpvOpConstantSampler, .translate = sampler},
    {SpvOpSpecConstantOp, .translate = operation},
    {0},
};
