#include "compiler/ir/address.h"

static LLVMOpcode operator_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : ir_opcode(value);
}

bool address_is_step(LLVMValueRef value)
{
    return operator_of(value) == LLVMGetElementPtr && ir_is_scalar(LLVMTypeOf(value));
}

bool address_is_cast(LLVMValueRef value)
{
    return operator_of(value) == LLVMAddrSpaceCast;
}

static void add_step(const ir_unit *ir, address *sum, LLVMValueRef step)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (int i = 1; i < LLVMGetNumOperands(step); i++) {
        LLVMValueRef index = LLVMGetOperand(step, i);
        int64_t number = 0;
        bool constant = ir_is_integer(index, &number);
        if (i > 1 && ir_is_kind(type, LLVMStructTypeKind)) {
            sum->offset += (int64_t)LLVMOffsetOfElement(ir->layout, type, number);
            type = LLVMStructGetTypeAtIndex(type, number);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        uint64_t scale = ir_size(ir, type);
        if (constant)
            sum->offset = (int64_t)((uint64_t)sum->offset + (uint64_t)number * scale);
        else
            VECTOR_PUSH(ir->memory, &sum->terms, {index, (int64_t)scale, LLVMIsInBounds(step)});
    }
    sum->base = LLVMGetOperand(step, 0);
}

address address_of_step(const ir_unit *ir, LLVMValueRef step)
{
    address sum = {0};
    add_step(ir, &sum, step);
    return sum;
}

address address_of(const ir_unit *ir, LLVMValueRef pointer)
{
    address sum = {.base = pointer};
    for (;;) {
        if (address_is_step(sum.base))
            add_step(ir, &sum, sum.base);
        else if (address_is_cast(sum.base))
            sum.base = LLVMGetOperand(sum.base, 0);
        else
            return sum;
    }
}
