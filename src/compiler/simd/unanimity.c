#include "compiler/simd/unanimity.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 3,
    MAX_STRIDE = 1 << 14, // so that no row is long enough to wrap all the way round
};

static bool is_testable_order(const shapes *known, LLVMValueRef test)
{
    if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) == LLVMIntEQ ||
        LLVMGetICmpPredicate(test) == LLVMIntNE)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef side = LLVMGetOperand(test, i);
        shape form = shape_of(known, side);
        if (!shape_is_strided(form) || llabs(form.stride) > MAX_STRIDE ||
            ir_bits(known->ir, LLVMTypeOf(side)) < 32)
            return false;
    }
    return true;
}

static bool can_be_tested(const shapes *known, LLVMValueRef condition, bool result, unsigned depth)
{
    unsigned sides[2];
    if (shape_is_uniform_in_row(shape_of(known, condition)) || is_testable_order(known, condition))
        return true;
    return depth && ir_splits(known->ir, condition, result, sides) &&
           can_be_tested(known, LLVMGetOperand(condition, sides[0]), result, depth - 1) &&
           can_be_tested(known, LLVMGetOperand(condition, sides[1]), result, depth - 1);
}

bool unanimity_can_be_tested(const shapes *known, LLVMValueRef condition, bool result)
{
    return can_be_tested(known, condition, result, MAX_DEPTH);
}

// The second of a conjunction may be poison where the first fails.
static LLVMValueRef both(emitter *out, LLVMValueRef first, LLVMValueRef second)
{
    return LLVMBuildSelect(out->builder, first, second, ir_integer(out->ir->i1, 0), "");
}

// Unless one of two lines wraps, they are in order everywhere if they are where they come closest.
static LLVMValueRef test_order(emitter *out, LLVMValueRef test, bool result, unsigned row)
{
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    LLVMIntPredicate rises = holds >= LLVMIntSGT ? LLVMIntSLE : LLVMIntULE;
    holds = result ? holds : ir_negated(holds);
    LLVMValueRef first[2], last[2], all = ir_integer(out->ir->i1, 1);
    for (unsigned i = 0; i < 2; i++) {
        int64_t stride = shape_of(out->known, LLVMGetOperand(test, i)).stride;
        first[i] = simd_base(out, LLVMGetOperand(test, i), row);
        last[i] = simd_row_end(out, LLVMGetOperand(test, i), first[i]);
        if (stride)
            all = both(out, all,
                       LLVMBuildICmp(out->builder, stride > 0 ? rises : ir_swapped(rises), first[i],
                                     last[i], ""));
    }
    int64_t gain = shape_of(out->known, LLVMGetOperand(test, 0)).stride -
                   shape_of(out->known, LLVMGetOperand(test, 1)).stride;
    bool wants_less =
        holds == LLVMIntULT || holds == LLVMIntULE || holds == LLVMIntSLT || holds == LLVMIntSLE;
    const LLVMValueRef *nearer = (gain > 0) == wants_less ? last : first;
    return both(out, all, LLVMBuildICmp(out->builder, holds, nearer[0], nearer[1], ""));
}

static LLVMValueRef test_row(emitter *out, LLVMValueRef condition, bool result, unsigned row)
{
    unsigned sides[2];
    if (shape_is_uniform_in_row(shape_of(out->known, condition)))
        return LLVMBuildXor(out->builder, simd_base(out, condition, row),
                            ir_integer(out->ir->i1, !result), "");
    if (!ir_splits(out->ir, condition, result, sides))
        return test_order(out, condition, result, row);
    LLVMValueRef first = test_row(out, LLVMGetOperand(condition, sides[0]), result, row);
    return both(out, first, test_row(out, LLVMGetOperand(condition, sides[1]), result, row));
}

LLVMValueRef unanimity_test(emitter *out, LLVMValueRef condition, bool result)
{
    LLVMValueRef all = test_row(out, condition, result, 0);
    for (unsigned row = 1; row < simd_rows_of(out, shape_of(out->known, condition)); row++)
        all = both(out, all, test_row(out, condition, result, row));
    return all;
}
