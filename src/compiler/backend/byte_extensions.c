#include "compiler/backend/byte_extensions.h"

#include "compiler/simd/shuffles.h"

enum {
    LANES = 8
};

static bool is_at_risk(const ir_unit *ir, LLVMValueRef instruction)
{
    if (!LLVMIsAZExtInst(instruction) && !LLVMIsAUIToFPInst(instruction))
        return false;
    LLVMValueRef bytes = LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(bytes);
    return ir_is_kind(type, LLVMVectorTypeKind) && LLVMGetElementType(type) == ir->i8 &&
           LLVMGetVectorSize(type) % LANES == 0 && !LLVMIsALoadInst(bytes) &&
           ir_bits(ir, ir_element_type(LLVMTypeOf(instruction))) == 64;
}

static void isolate(ir_unit *ir, LLVMValueRef extension)
{
    LLVMValueRef bytes = LLVMGetOperand(extension, 0);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(bytes)) / LANES;
    LLVMValueRef *pieces = ARENA_NEW(ir->memory, LLVMValueRef, count);
    LLVMPositionBuilderBefore(ir->builder, extension);
    for (unsigned i = 0; i < count; i++) {
        pieces[i] = shuffle_slice(ir, bytes, NULL, (int)i * LANES, 1, LANES);
        pieces[i] = ir_opaque_copy(ir, pieces[i], "=w,0");
    }
    LLVMSetOperand(extension, 0, shuffle_concatenate(ir, pieces, count));
}

void byte_extensions_isolate(ir_unit *ir)
{
    if (ir->cpu->set->vscale != 2)
        return;
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (is_at_risk(ir, instruction))
                isolate(ir, instruction);
}
