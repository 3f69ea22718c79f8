// Structs and vector types that survive scalarisation: around calls, atomics and bit casts.
#include "compiler/simd/emitter.h"

static LLVMValueRef member_at(emitter *out, LLVMValueRef wide, const unsigned *path, unsigned depth)
{
    for (unsigned i = 0; i < depth; i++)
        wide = LLVMBuildExtractValue(out->builder, wide, path[i], "");
    return wide;
}

static LLVMValueRef with_member(emitter *out, LLVMValueRef wide, const unsigned *path,
                                unsigned depth, LLVMValueRef member)
{
    if (depth == 0)
        return member;
    member = with_member(out, member_at(out, wide, path, 1), path + 1, depth - 1, member);
    return LLVMBuildInsertValue(out->builder, wide, member, path[0], "");
}

static LLVMValueRef is_index(emitter *out, LLVMValueRef index, unsigned number, unsigned part)
{
    LLVMValueRef wide = simd_vector(out, index, part);
    return LLVMBuildICmp(out->builder, LLVMIntEQ, wide, ir_integer(LLVMTypeOf(wide), number), "");
}

static LLVMValueRef choose(emitter *out, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
    if (!LLVMIsAConstant(condition))
        return simd_blend(out, condition, yes, no);
    return LLVMIsNull(condition) ? no : yes;
}

static LLVMValueRef extract_element(emitter *out, LLVMValueRef instruction, unsigned part)
{
    LLVMValueRef source = LLVMGetOperand(instruction, 0);
    LLVMValueRef wide = simd_vector(out, source, part);
    LLVMValueRef result = LLVMBuildExtractValue(out->builder, wide, 0, "");
    for (unsigned i = 1; i < LLVMGetVectorSize(LLVMTypeOf(source)); i++)
        result = choose(out, is_index(out, LLVMGetOperand(instruction, 1), i, part),
                        member_at(out, wide, &i, 1), result);
    return result;
}

static LLVMValueRef insert_element(emitter *out, LLVMValueRef instruction, unsigned part)
{
    LLVMValueRef wide = simd_vector(out, LLVMGetOperand(instruction, 0), part);
    LLVMValueRef element = simd_vector(out, LLVMGetOperand(instruction, 1), part);
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(instruction)); i++) {
        LLVMValueRef here = is_index(out, LLVMGetOperand(instruction, 2), i, part);
        if (!LLVMIsNull(here))
            wide = with_member(out, wide, &i, 1,
                               choose(out, here, element, member_at(out, wide, &i, 1)));
    }
    return wide;
}

static LLVMTypeRef wide_integers(emitter *out, LLVMTypeRef like)
{
    return simd_type(out, LLVMIntTypeInContext(out->ir->context, ir_bits(out->ir, like)));
}

static LLVMValueRef pack(emitter *out, LLVMValueRef wide, LLVMTypeRef vector, LLVMTypeRef scalar)
{
    LLVMBuilderRef builder = out->builder;
    LLVMTypeRef element = LLVMGetElementType(vector), whole = wide_integers(out, scalar);
    LLVMValueRef packed = LLVMConstNull(whole);
    for (unsigned i = 0; i < LLVMGetVectorSize(vector); i++) {
        LLVMValueRef bits =
            LLVMBuildBitCast(builder, member_at(out, wide, &i, 1), wide_integers(out, element), "");
        bits = LLVMBuildShl(builder, LLVMBuildZExtOrBitCast(builder, bits, whole, ""),
                            ir_integer(whole, i * ir_bits(out->ir, element)), "");
        packed = LLVMBuildOr(builder, packed, bits, "");
    }
    return LLVMBuildBitCast(builder, packed, simd_type(out, scalar), "");
}

static LLVMValueRef unpack(emitter *out, LLVMValueRef wide, LLVMTypeRef scalar, LLVMTypeRef vector)
{
    LLVMBuilderRef builder = out->builder;
    LLVMTypeRef element = LLVMGetElementType(vector), whole = wide_integers(out, scalar);
    LLVMValueRef packed = LLVMBuildBitCast(builder, wide, whole, ""),
                 members = LLVMGetPoison(simd_type(out, vector));
    for (unsigned i = 0; i < LLVMGetVectorSize(vector); i++) {
        LLVMValueRef bits =
            LLVMBuildLShr(builder, packed, ir_integer(whole, i * ir_bits(out->ir, element)), "");
        bits = LLVMBuildTruncOrBitCast(builder, bits, wide_integers(out, element), "");
        members = with_member(out, members, &i, 1,
                              LLVMBuildBitCast(builder, bits, simd_type(out, element), ""));
    }
    return members;
}

static LLVMValueRef reinterpret(emitter *out, LLVMValueRef cast, unsigned part)
{
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    LLVMTypeRef from = LLVMTypeOf(source), to = LLVMTypeOf(cast);
    if (ir_is_scalar(to))
        return pack(out, simd_vector(out, source, part), from, to);
    return ir_is_scalar(from) ? unpack(out, simd_vector(out, source, part), from, to) : NULL;
}

LLVMValueRef simd_members(emitter *out, LLVMValueRef instruction, unsigned part)
{
    switch (ir_opcode(instruction)) {
    case LLVMExtractValue:
        return member_at(out, simd_vector(out, LLVMGetOperand(instruction, 0), part),
                         LLVMGetIndices(instruction), LLVMGetNumIndices(instruction));
    case LLVMInsertValue:
        return with_member(out, simd_vector(out, LLVMGetOperand(instruction, 0), part),
                           LLVMGetIndices(instruction), LLVMGetNumIndices(instruction),
                           simd_vector(out, LLVMGetOperand(instruction, 1), part));
    case LLVMExtractElement:
        return extract_element(out, instruction, part);
    case LLVMInsertElement:
        return insert_element(out, instruction, part);
    case LLVMBitCast:
        return reinterpret(out, instruction, part);
    case LLVMFreeze:
        return LLVMBuildFreeze(out->builder, simd_vector(out, LLVMGetOperand(instruction, 0), part),
                               "");
    default:
        return NULL;
    }
}
