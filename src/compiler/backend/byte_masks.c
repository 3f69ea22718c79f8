#include "compiler/backend/byte_masks.h"

#include "compiler/simd/shuffles.h"

#include <string.h>

enum {
    NARROW = 8,
    WIDE = 16,
};

static LLVMValueRef widen_mask(ir_unit *ir, LLVMValueRef mask)
{
    static const char same_register[] = "=r,0";
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef type = LLVMFunctionType(ir->i32, &ir->i32, 1, false);
    LLVMValueRef opaque_copy = LLVMGetInlineAsm(type, "", 0, same_register, strlen(same_register),
                                                false, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef bits =
        LLVMBuildZExt(builder, LLVMBuildBitCast(builder, mask, ir->i8, ""), ir->i32, "");
    bits = LLVMBuildCall2(builder, type, opaque_copy, &bits, 1, "");
    bits = LLVMBuildTrunc(builder, bits, LLVMIntTypeInContext(ir->context, WIDE), "");
    return LLVMBuildBitCast(builder, bits, LLVMVectorType(ir->i1, WIDE), "");
}

// A load takes (address, mask, value) and a store (value, address, mask).
static void widen_access(ir_unit *ir, LLVMValueRef call, bool stores)
{
    unsigned address = stores ? 1 : 0, mask = address + 1, value = stores ? 0 : 2;
    LLVMValueRef inputs[3];
    if (LLVMTypeOf(LLVMGetOperand(call, value)) != LLVMVectorType(ir->i8, NARROW))
        return;
    LLVMPositionBuilderBefore(ir->builder, call);
    inputs[address] = LLVMGetOperand(call, address);
    inputs[mask] = widen_mask(ir, LLVMGetOperand(call, mask));
    inputs[value] = shuffle_slice(ir, LLVMGetOperand(call, value), NULL, 0, 1, WIDE);

    LLVMTypeRef overloads[] = {LLVMTypeOf(inputs[value]), LLVMTypeOf(inputs[address])};
    LLVMValueRef function =
        ir_intrinsic(ir, stores ? "llvm.masked.store" : "llvm.masked.load", overloads, 2);
    LLVMValueRef wide = ir_call(ir, function, inputs);
    LLVMAddCallSiteAttribute(wide, address + 1, ir_attribute(ir, "align", 1));
    if (!stores)
        LLVMReplaceAllUsesWith(call, shuffle_slice(ir, wide, NULL, 0, 1, NARROW));
    LLVMInstructionEraseFromParent(call);
}

void byte_masks_widen(ir_unit *ir)
{
    if (!ir->cpu->set->has_mask_registers)
        return;
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (instruction, function) {
            bool stores = ir_calls(instruction, "llvm.masked.store");
            if (stores || ir_calls(instruction, "llvm.masked.load"))
                widen_access(ir, instruction, stores);
        }
    }
}
