#include "compiler/lower/subscripts.h"

#include "compiler/ir/address.h"

#define SUBSCRIPT_TAG "weft.subscript"

enum {
    // A last member such as `int data[1]` stands for an array of any length.
    MOST_FLEXIBLE_ELEMENTS = 1
};

static bool is_plain_variable(LLVMValueRef value)
{
    if (!LLVMIsAAllocaInst(value) || !ir_is_scalar(LLVMGetAllocatedType(value)))
        return false;
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if ((ir_accessed_address(user) != value || !ir_is_plain_access(user)) &&
            !ir_calls(user, "llvm.lifetime."))
            return false;
    }
    return ir_is_used(value);
}

// An optimiser, such as the one that made a SPIR-V module, may respell pointer arithmetic as a
// subscript that is out of range. It would first have removed the variables.
static bool is_as_written(LLVMValueRef function)
{
    IR_EACH_INSTRUCTION (instruction, LLVMGetFirstBasicBlock(function))
        if (is_plain_variable(instruction))
            return true;
    return false;
}

void subscripts_mark(const ir_unit *ir, LLVMValueRef function)
{
    if (!is_as_written(function))
        return;
    IR_EACH_IN_FUNCTION (step, function)
        if (address_is_step(step) && LLVMGetNumIndices(step) > 1)
            ir_tag(ir, step, SUBSCRIPT_TAG);
}

static void add_step(const ir_unit *ir, LLVMValueRef step, subscript_list *found)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (int i = 2; i < LLVMGetNumOperands(step); i++) {
        LLVMValueRef index = LLVMGetOperand(step, i);
        if (ir_is_kind(type, LLVMStructTypeKind)) {
            type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
            continue;
        }
        if (ir_is_kind(type, LLVMArrayTypeKind) &&
            LLVMGetArrayLength2(type) > MOST_FLEXIBLE_ELEMENTS)
            VECTOR_PUSH(ir->memory, found, {index, LLVMGetArrayLength2(type), ir_size(ir, type)});
        type = LLVMGetElementType(type);
    }
}

// The walk ends at the latest arithmetic, which may have come back from one past an array's end.
subscript_list subscripts_of(const ir_unit *ir, LLVMValueRef pointer)
{
    subscript_list found = {0};
    for (;; pointer = LLVMGetOperand(pointer, 0)) {
        if (address_is_cast(pointer))
            continue;
        if (!LLVMIsAGetElementPtrInst(pointer) || !ir_metadata(ir, pointer, SUBSCRIPT_TAG))
            return found;
        add_step(ir, pointer, &found);
        if (!LLVMIsNull(LLVMGetOperand(pointer, 1)))
            return found;
    }
}
