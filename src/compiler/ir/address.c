#include "compiler/ir/address.h"

#include "base/map.h"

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

static bool is_merge(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static bool merges_others(const map *derived, LLVMValueRef merge)
{
    for (unsigned i = LLVMIsASelectInst(merge) ? 1 : 0; i < ir_input_count(merge); i++)
        if (!map_get(derived, LLVMGetOperand(merge, i)) && !LLVMIsUndef(LLVMGetOperand(merge, i)))
            return true;
    return false;
}

static bool uses_only_as_address(LLVMValueRef user, LLVMValueRef pointer)
{
    unsigned uses = 0;
    for (unsigned i = 0; i < ir_input_count(user); i++)
        uses += LLVMGetOperand(user, i) == pointer;
    return uses == 1 && ir_accessed_address(user) == pointer;
}

bool address_find_accesses(const ir_unit *ir, LLVMValueRef root, ir_values *pointers,
                           ir_values *accesses)
{
    map derived = {0};
    map_put(ir->memory, &derived, root, root);
    VECTOR_PUSH(ir->memory, pointers, root);
    for (unsigned i = 0; i < pointers->count; i++) {
        LLVMValueRef pointer = pointers->items[i];
        IR_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (uses_only_as_address(user, pointer)) {
                VECTOR_PUSH(ir->memory, accesses, user);
            } else if (!address_is_step(user) && !address_is_cast(user) && !is_merge(user)) {
                return false;
            } else if (!map_get(&derived, user)) {
                map_put(ir->memory, &derived, user, user);
                VECTOR_PUSH(ir->memory, pointers, user);
            }
        }
    }
    VECTOR_EACH (pointer, pointers)
        if (is_merge(*pointer) && merges_others(&derived, *pointer))
            return false;
    return true;
}
