#include "compiler/backend/scalable.h"

LLVMValueRef scalable_from_fixed(ir_unit *ir, LLVMValueRef vector)
{
    LLVMTypeRef fixed = LLVMTypeOf(vector);
    LLVMTypeRef types[] = {LLVMScalableVectorType(LLVMGetElementType(fixed),
                                                  LLVMGetVectorSize(fixed) / ir->cpu->set->vscale),
                           fixed};
    LLVMValueRef inputs[] = {LLVMGetPoison(types[0]), vector, ir_integer(ir->i64, 0)};
    return ir_call(ir, ir_intrinsic(ir, "llvm.vector.insert", types, 2), inputs);
}

LLVMValueRef scalable_to_fixed(ir_unit *ir, LLVMValueRef vector)
{
    LLVMTypeRef scalable = LLVMTypeOf(vector);
    LLVMTypeRef types[] = {LLVMVectorType(LLVMGetElementType(scalable),
                                          LLVMGetVectorSize(scalable) * ir->cpu->set->vscale),
                           scalable};
    LLVMValueRef inputs[] = {vector, ir_integer(ir->i64, 0)};
    return ir_call(ir, ir_intrinsic(ir, "llvm.vector.extract", types, 2), inputs);
}

LLVMValueRef scalable_reinterpret(const ir_unit *ir, LLVMValueRef vector, LLVMTypeRef element)
{
    LLVMTypeRef type = ir_with_element(LLVMTypeOf(vector), element);
    if (ir_is_kind(element, LLVMPointerTypeKind))
        return LLVMBuildIntToPtr(ir->builder, vector, type, "");
    if (ir_is_kind(ir_element_type(LLVMTypeOf(vector)), LLVMPointerTypeKind))
        return LLVMBuildPtrToInt(ir->builder, vector, type, "");
    return LLVMBuildBitCast(ir->builder, vector, type, "");
}
