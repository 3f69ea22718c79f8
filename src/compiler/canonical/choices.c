// LLVM turns `c ? a[i] : b[j]` into one load from a chosen address, which lanes would have to
// gather. Made as two loads under a branch again, each may be contiguous.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/address.h"
#include "compiler/shape/shape.h"

// Whether data chooses between two objects, in which the places follow from the ids.
static bool has_chosen_address(const shapes *known, LLVMValueRef load)
{
    if (!LLVMIsALoadInst(load) || !ir_is_plain_access(load))
        return false;
    address place = address_of(known->ir, ir_accessed_address(load));
    if (!LLVMIsASelectInst(place.base) ||
        shape_is_uniform(shape_of(known, LLVMGetOperand(place.base, 0))))
        return false;
    VECTOR_EACH (term, &place.terms)
        if (shapes_is_looked_up(known, term->index))
            return false;
    LLVMValueRef yes = LLVMGetOperand(place.base, 1), no = LLVMGetOperand(place.base, 2);
    LLVMValueRef first = address_of(known->ir, yes).base, second = address_of(known->ir, no).base;
    return first != second && shape_is_uniform(shape_of(known, first)) &&
           shape_is_uniform(shape_of(known, second)) && !shapes_is_looked_up(known, yes) &&
           !shapes_is_looked_up(known, no);
}

static LLVMValueRef rebase(ir_unit *ir, LLVMValueRef pointer, LLVMValueRef choice, unsigned side)
{
    if (pointer == choice)
        return LLVMGetOperand(choice, side);
    LLVMValueRef *inputs = ARENA_NEW(ir->memory, LLVMValueRef, ir_input_count(pointer));
    inputs[0] = rebase(ir, LLVMGetOperand(pointer, 0), choice, side);
    for (unsigned i = 1; i < ir_input_count(pointer); i++)
        inputs[i] = LLVMGetOperand(pointer, i);
    return ir_copy(ir, pointer, inputs);
}

static LLVMValueRef load_side(ir_unit *ir, LLVMValueRef load, LLVMValueRef choice, unsigned side)
{
    LLVMValueRef pointer = rebase(ir, ir_accessed_address(load), choice, side);
    return ir_copy(ir, load, &pointer);
}

static void split(ir_unit *ir, LLVMValueRef load)
{
    LLVMValueRef choice = address_of(ir, ir_accessed_address(load)).base;
    LLVMBasicBlockRef rest = ir_open_gap(ir, load);
    ir_choice branch = ir_if(ir, LLVMGetOperand(choice, 0));
    LLVMValueRef first = load_side(ir, load, choice, 1);
    ir_else(ir, &branch);
    LLVMValueRef value = load_side(ir, load, choice, 2);
    ir_end_if_merging(ir, branch, &first, &value, 1);
    LLVMBuildBr(ir->builder, rest);
    ir_replace(load, value);
}

bool canonical_choices(ir_unit *ir, LLVMValueRef function)
{
    const shapes *known = shapes_across_group(ir, cfg_build(ir, function));
    ir_values loads = {0};
    IR_EACH_IN_FUNCTION (load, function)
        if (has_chosen_address(known, load))
            VECTOR_PUSH(ir->memory, &loads, load);
    VECTOR_EACH (load, &loads)
        split(ir, *load);
    return loads.count;
}
