// Building and taking apart vectors, arrays and structs.
#include "compiler/frontend/spirv/reader.h"

#include <string.h>

static LLVMValueRef lane_number(spirv_reader *reader, unsigned lane)
{
    return LLVMConstInt(reader->i32, lane, false);
}

static uint64_t count_members(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind  ? LLVMCountStructElementTypes(type)
           : kind == LLVMArrayTypeKind ? LLVMGetArrayLength2(type)
                                       : spirv_lanes(type);
}

static void check_member(spirv_reader *reader, LLVMTypeRef type, uint32_t index)
{
    spirv_require(reader, index < count_members(type), "an index names no member");
}

void spirv_require_all_members(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    spirv_size(reader, type);
    spirv_require(reader,
                  reader->current->count == count_members(type) &&
                      (reader->current->count || LLVMGetTypeKind(type) == LLVMStructTypeKind),
                  "the operands are not the members of the result");
}

static LLVMValueRef member_of(spirv_reader *reader, LLVMValueRef whole, uint32_t index)
{
    check_member(reader, LLVMTypeOf(whole), index);
    return spirv_lanes(LLVMTypeOf(whole))
               ? LLVMBuildExtractElement(reader->builder, whole, lane_number(reader, index), "")
               : LLVMBuildExtractValue(reader->builder, whole, index, "");
}

static LLVMValueRef with_member(spirv_reader *reader, LLVMValueRef whole, uint32_t index,
                                LLVMValueRef member)
{
    LLVMTypeRef type = LLVMTypeOf(whole);
    check_member(reader, type, index);
    LLVMTypeRef expected = LLVMGetTypeKind(type) == LLVMStructTypeKind
                               ? LLVMStructGetTypeAtIndex(type, index)
                               : LLVMGetElementType(type);
    spirv_require(reader, LLVMTypeOf(member) == expected, "a member has the wrong type");
    return spirv_lanes(type) ? LLVMBuildInsertElement(reader->builder, whole, member,
                                                      lane_number(reader, index), "")
                             : LLVMBuildInsertValue(reader->builder, whole, member, index, "");
}

LLVMValueRef spirv_lane(spirv_reader *reader, LLVMValueRef vector, unsigned lane)
{
    return spirv_lanes(LLVMTypeOf(vector)) ? member_of(reader, vector, lane) : vector;
}

LLVMValueRef spirv_with_lane(spirv_reader *reader, LLVMValueRef vector, unsigned lane,
                             LLVMValueRef scalar)
{
    return spirv_lanes(LLVMTypeOf(vector)) ? with_member(reader, vector, lane, scalar) : scalar;
}

LLVMValueRef spirv_splat(spirv_reader *reader, LLVMTypeRef type, LLVMValueRef scalar)
{
    if (!spirv_lanes(type))
        return scalar;
    LLVMValueRef first = with_member(reader, LLVMGetPoison(type), 0, scalar);
    return LLVMBuildShuffleVector(reader->builder, first, LLVMGetPoison(type),
                                  LLVMConstNull(spirv_shaped_like(reader->i32, type)), "");
}

// The constants go in at once: LLVM would copy all the members for each of them.
static LLVMValueRef construct_aggregate(spirv_reader *reader)
{
    uint32_t count = reader->current->count;
    spirv_require_all_members(reader);
    LLVMValueRef *constants = ARENA_NEW(reader->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        LLVMTypeRef type = spirv_type(reader, spirv_member_type(reader, reader->current->type, i));
        LLVMValueRef member = spirv_operand_of_type(reader, i, type);
        constants[i] = LLVMIsConstant(member) ? member : LLVMGetUndef(type);
    }
    LLVMValueRef whole = spirv_constant_composite(spirv_result_type(reader), constants, count);
    for (uint32_t i = 0; i < count; i++)
        if (spirv_operand(reader, i) != constants[i])
            whole = with_member(reader, whole, i, spirv_operand(reader, i));
    return whole;
}

// A vector may be put together from smaller ones.
static LLVMValueRef construct(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    if (reader->current->opcode == SpvOpCompositeConstruct && !spirv_lanes(type))
        return construct_aggregate(reader);
    LLVMValueRef whole = LLVMGetUndef(type);
    for (uint32_t i = 0, index = 0; i < reader->current->count; i++) {
        LLVMValueRef part = spirv_operand(reader, i);
        unsigned lanes = spirv_lanes(type) ? spirv_lanes(LLVMTypeOf(part)) : 0;
        if (!lanes)
            whole = with_member(reader, whole, index++, part);
        for (unsigned lane = 0; lane < lanes; lane++)
            whole = with_member(reader, whole, index++, member_of(reader, part, lane));
    }
    return whole;
}

static LLVMValueRef extract(spirv_reader *reader)
{
    LLVMValueRef part = spirv_operand(reader, 0);
    for (uint32_t i = 1; i < reader->current->count; i++)
        part = member_of(reader, part, spirv_word(reader, i));
    return part;
}

// Replaces the part of `whole` that the operands from `operand` on lead to.
static LLVMValueRef insert_at(spirv_reader *reader, LLVMValueRef whole, uint32_t operand)
{
    uint32_t index = spirv_word(reader, operand);
    return with_member(reader, whole, index,
                       operand + 1 == reader->current->count
                           ? spirv_operand(reader, 0)
                           : insert_at(reader, member_of(reader, whole, index), operand + 1));
}

static LLVMValueRef insert(spirv_reader *reader)
{
    return insert_at(reader, spirv_operand(reader, 1), 2);
}

static LLVMValueRef extract_dynamic(spirv_reader *reader)
{
    return LLVMBuildExtractElement(reader->builder, spirv_operand(reader, 0),
                                   spirv_operand(reader, 1), "");
}

static LLVMValueRef insert_dynamic(spirv_reader *reader)
{
    return LLVMBuildInsertElement(reader->builder, spirv_operand(reader, 0),
                                  spirv_operand(reader, 1), spirv_operand(reader, 2), "");
}

// The two vectors may differ in length, so this goes lane by lane. LLVM finds the shuffle again.
static LLVMValueRef shuffle(spirv_reader *reader)
{
    LLVMValueRef first = spirv_operand(reader, 0), second = spirv_operand(reader, 1);
    unsigned split = spirv_lanes(LLVMTypeOf(first));
    spirv_size(reader, spirv_result_type(reader));
    LLVMValueRef result = LLVMGetUndef(spirv_result_type(reader));
    for (uint32_t i = 2; i < reader->current->count; i++) {
        uint32_t lane = spirv_word(reader, i);
        if (lane != UINT32_MAX)
            result = with_member(reader, result, i - 2,
                                 lane < split ? member_of(reader, first, lane)
                                              : member_of(reader, second, lane - split));
    }
    return result;
}

// Types that match logically differ at most in being packed.
static LLVMValueRef copy_as(spirv_reader *reader, LLVMValueRef value, uint32_t type_id)
{
    LLVMTypeRef type = spirv_type(reader, type_id);
    if (LLVMTypeOf(value) == type)
        return value;
    uint64_t count = LLVMGetTypeKind(type) == LLVMArrayTypeKind
                         ? LLVMGetArrayLength2(type)
                         : spirv_definition(reader, type_id)->count;
    LLVMValueRef result = LLVMGetUndef(type);
    for (uint32_t i = 0; i < count; i++)
        result = with_member(
            reader, result, i,
            copy_as(reader, member_of(reader, value, i), spirv_member_type(reader, type_id, i)));
    return result;
}

static LLVMValueRef copy_logically(spirv_reader *reader)
{
    return copy_as(reader, spirv_operand(reader, 0), reader->current->type);
}

static LLVMValueRef choose(spirv_reader *reader)
{
    LLVMTypeRef type = spirv_result_type(reader);
    LLVMValueRef condition = spirv_operand(reader, 0);
    spirv_require(reader,
                  LLVMTypeOf(condition) == reader->i1 ||
                      LLVMTypeOf(condition) == spirv_shaped_like(reader->i1, type),
                  "the condition has the wrong type");
    return LLVMBuildSelect(reader->builder, condition, spirv_operand_of_type(reader, 1, type),
                           spirv_operand_of_type(reader, 2, type), "");
}

const spirv_rule spirv_composite_rules[] = {
    {SpvOpCompositeConstruct, .translate = construct},
    {SpvOpSampledImage, .translate = construct},
    {SpvOpCompositeExtract, .translate = extract},
    {SpvOpCompositeInsert, .translate = insert},
    {SpvOpVectorExtractDynamic, .translate = extract_dynamic},
    {SpvOpVectorInsertDynamic, .translate = insert_dynamic},
    {SpvOpVectorShuffle, .translate = shuffle},
    {SpvOpCopyLogical, .translate = copy_logically},
    {SpvOpSelect, .translate = choose},
    {0},
};
