#include "compiler/lower/rounding.h"

#include "compiler/ir/address.h"
#include "compiler/ir/cfg.h"
#include "weft/launch.h"

#include <stddef.h>

static bool loads_word(const item *work, LLVMValueRef value, item_parameter record, size_t offset)
{
    if (!LLVMIsALoadInst(value) || LLVMTypeOf(value) != work->ir->i64)
        return false;
    address place = address_of(work->ir, LLVMGetOperand(value, 0));
    return place.base == LLVMGetParam(work->function, record) && !place.terms.count &&
           place.offset == (int64_t)offset;
}

// The `x` of `x + global size < true size`, with the sum as that operand; NULL for any other test.
static LLVMValueRef stepped_id(const item *work, LLVMValueRef test, unsigned side,
                               unsigned dimensions)
{
    LLVMValueRef sum = LLVMGetOperand(test, side), limit = LLVMGetOperand(test, !side);
    for (unsigned d = 0; d < dimensions && ir_opcode(sum) == LLVMAdd; d++)
        for (unsigned i = 0; i < 2; i++)
            if (loads_word(work, limit, ITEM_ARGUMENTS, variant_true_size_offset(dimensions, d)) &&
                loads_word(work, LLVMGetOperand(sum, i), ITEM_LAUNCH,
                           offsetof(weft_launch, global_size) + d * sizeof(uint64_t)))
                return LLVMGetOperand(sum, !i);
    return NULL;
}

// The sum can only be below the true size if it wraps, which takes a negative `x`. From that LLVM
// finds that there is no second iteration.
static bool restate(const item *work, LLVMValueRef test, unsigned side, unsigned dimensions)
{
    LLVMBuilderRef builder = work->ir->builder;
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    holds = side ? ir_swapped(holds) : holds;
    LLVMValueRef id = stepped_id(work, test, side, dimensions);
    if (!id || (holds != LLVMIntULT && holds != LLVMIntUGE))
        return false;
    LLVMPositionBuilderBefore(builder, test);
    LLVMValueRef is_below = LLVMBuildAnd(
        builder, LLVMBuildICmp(builder, LLVMIntSLT, id, LLVMConstNull(work->ir->i64), ""),
        LLVMBuildICmp(builder, LLVMIntULT, LLVMGetOperand(test, side), LLVMGetOperand(test, !side),
                      ""),
        "");
    ir_replace(test, holds == LLVMIntULT ? is_below : LLVMBuildNot(builder, is_below, ""));
    return true;
}

bool rounding_may_apply(const item *work)
{
    if (!(work->facts->flags & VARIANT_ROUNDED) ||
        !cfg_has_cycles(work->ir->memory, work->function))
        return false;
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!LLVMIsALoadInst(load))
            continue;
        address place = address_of(work->ir, LLVMGetOperand(load, 0));
        if (place.base == LLVMGetParam(work->function, ITEM_LAUNCH) &&
            (size_t)place.offset - offsetof(weft_launch, global_size) < 3 * sizeof(uint64_t))
            return true;
    }
    return false;
}

void lower_rounded_range(const item *work)
{
    unsigned dimensions = variant_rounded_dimensions(work->facts->flags);
    bool changed = false;
    IR_EACH_IN_FUNCTION (test, work->function)
        if (LLVMIsAICmpInst(test))
            changed |= restate(work, test, 0, dimensions) || restate(work, test, 1, dimensions);
    if (changed)
        ir_run_passes(work->ir, work->function, "sccp,simplifycfg");
}
