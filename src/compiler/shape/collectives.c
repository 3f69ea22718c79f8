// What the lanes of a sub-group compute together is often the same in all of them.
#include "compiler/lower/sub_groups.h"
#include "compiler/shape/shape.h"
#include "weft/sub_group.h"

static bool is_same_in_sub_group(const shapes *known, LLVMValueRef call)
{
    int64_t span;
    if (ir_calls(call, COLLECTIVE_COMBINE))
        return ir_is_integer(LLVMGetOperand(call, COMBINE_SPAN), &span) && span == WEFT_SPAN_ALL;
    if (ir_calls(call, COLLECTIVE_SHUFFLE))
        return shape_is_uniform_in_row(shape_of(known, LLVMGetOperand(call, SHUFFLE_LANE)));
    return ir_calls(call, COLLECTIVE_BALLOT);
}

shape shape_of_collective(const shapes *known, LLVMValueRef call)
{
    shape sub_group = shape_of(known, LLVMGetParam(known->graph->function, ITEM_SUB_GROUP_ID));
    return shape_is_uniform_in_row(sub_group) && is_same_in_sub_group(known, call)
               ? shape_strided(0, sub_group.per_row)
               : shape_varying(sub_group.per_row);
}
