// The tests that rule out a dependence when a loop starts.
#include "compiler/loops/dependence.h"

#include <stdlib.h>

static LLVMValueRef build_step(ir_unit *ir, const loop_access *access)
{
    return LLVMBuildSExt(ir->builder, affine_build(ir, access->step, ir->i32, NULL, NULL), ir->i64,
                         "");
}

static LLVMValueRef magnitude(ir_unit *ir, LLVMValueRef number)
{
    return ir_combine(ir, "llvm.smax", number, LLVMBuildNeg(ir->builder, number, ""));
}

static LLVMValueRef is_long_enough(ir_unit *ir, LLVMValueRef bytes, LLVMValueRef least)
{
    return LLVMBuildAnd(
        ir->builder, LLVMBuildICmp(ir->builder, LLVMIntUGE, bytes, least, ""),
        LLVMBuildICmp(ir->builder, LLVMIntULE, bytes, ir_integer(ir->i64, MAX_TESTED_STEP), ""),
        "");
}

static LLVMValueRef test_step(ir_unit *ir, const loop_access *a, const loop_access *b)
{
    int64_t distance = 0;
    affine_distance(a->first, b->first, &distance);
    int64_t extent = llabs((int32_t)distance) + (a->size > b->size ? a->size : b->size);
    return is_long_enough(ir, magnitude(ir, build_step(ir, a)), ir_integer(ir->i64, extent));
}

typedef struct byte_range {
    LLVMValueRef start, length; // of 32 and of 64 bits
} byte_range;

static byte_range build_range(ir_unit *ir, const loop_access *access, LLVMValueRef repeats)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef travel = LLVMBuildMul(builder, build_step(ir, access), repeats, "");
    LLVMValueRef back = ir_combine(ir, "llvm.smin", travel, ir_integer(ir->i64, 0));
    LLVMValueRef first =
        LLVMBuildAdd(builder, LLVMBuildPtrToInt(builder, access->first.object->value, ir->i32, ""),
                     affine_build(ir, access->first, ir->i32, NULL, NULL), "");
    return (byte_range){
        LLVMBuildAdd(builder, first, LLVMBuildTrunc(builder, back, ir->i32, ""), ""),
        LLVMBuildAdd(builder, magnitude(ir, travel), ir_integer(ir->i64, access->size), "")};
}

static LLVMValueRef ends_before(ir_unit *ir, byte_range a, byte_range b)
{
    LLVMValueRef gap = LLVMBuildSub(ir->builder, b.start, a.start, "");
    return LLVMBuildICmp(ir->builder, LLVMIntULE, a.length,
                         LLVMBuildZExt(ir->builder, gap, ir->i64, ""), "");
}

// Accesses that move in step are as far apart in every strip as in the first.
static LLVMValueRef test_ranges(ir_unit *ir, const loop_access *a, const loop_access *b,
                                LLVMValueRef trips)
{
    LLVMValueRef most =
        ir_integer(ir->i64, accesses_move_in_step(a, b) ? STRIP_LENGTH : UINT32_MAX);
    LLVMValueRef repeats = LLVMBuildSub(ir->builder, ir_combine(ir, "llvm.umin", trips, most),
                                        ir_integer(ir->i64, 1), "");
    byte_range first = build_range(ir, a, repeats), second = build_range(ir, b, repeats);
    return LLVMBuildAnd(ir->builder, ends_before(ir, first, second), ends_before(ir, second, first),
                        "");
}

// The columns of a strip must fit in one row.
static LLVMValueRef test_pitch(ir_unit *ir, const table_column *a, const table_column *b,
                               LLVMValueRef trips)
{
    affine form = a->pitch.count || a->pitch.constant ? a->pitch : b->pitch;
    LLVMValueRef pitch = magnitude(ir, affine_build(ir, form, ir->i64, NULL, NULL));
    LLVMValueRef columns = ir_combine(ir, "llvm.umin", trips, ir_integer(ir->i64, STRIP_LENGTH));
    return is_long_enough(
        ir, pitch, LLVMBuildMul(ir->builder, columns, ir_integer(ir->i64, llabs(a->step)), ""));
}

LLVMValueRef dependence_build_test(ir_unit *ir, const dependence *pair, LLVMValueRef trips)
{
    const loop_access *a = pair->earlier, *b = pair->later;
    LLVMValueRef passes = pair->kind == DEPENDENCE_UNLESS_APART ? test_ranges(ir, a, b, trips)
                          : pair->kind == DEPENDENCE_UNLESS_LONG_STEP
                              ? test_step(ir, a, b)
                              : test_pitch(ir, a->column, b->column, trips);
    // The address of an access that never runs may be poison.
    return LLVMBuildFreeze(ir->builder, passes, "");
}
