#include "compiler/frontend/blocks.h"

#include "compiler/ir/ir.h"

bool blocks_is_block(LLVMValueRef kernel)
{
    LLVMTypeRef first = LLVMCountParams(kernel) ? LLVMTypeOf(LLVMGetParam(kernel, 0)) : NULL;
    return first && ir_is_kind(first, LLVMPointerTypeKind) &&
           LLVMGetPointerAddressSpace(first) == IR_GENERIC;
}

static bool is_cast(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMAddrSpaceCast;
}

// A block's addresses are always cast to generic ones.
void blocks_replace_address(LLVMValueRef function, uint32_t number)
{
    LLVMTypeRef integer = LLVMInt64TypeInContext(LLVMGetValueContext(function));
    IR_EACH_USE (use, function) {
        LLVMValueRef cast = LLVMGetUser(use);
        if (is_cast(cast))
            LLVMReplaceAllUsesWith(
                cast, LLVMConstIntToPtr(LLVMConstInt(integer, number, false), LLVMTypeOf(cast)));
    }
}
