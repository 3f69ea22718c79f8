#include "compiler/frontend/constructors.h"

#include "compiler/ir/ir.h"
#include "protocol/variables.h"

enum {
    FUNCTION_FIELD = 1
}; // of an entry of llvm.global_ctors

LLVMValueRef constructors_gather(compiler_job *job, LLVMModuleRef module)
{
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    if (!list)
        return NULL;

    ir_unit ir;
    ir_open(&ir, &job->memory, NULL, module);
    LLVMTypeRef type = LLVMFunctionType(ir.none, NULL, 0, false);
    LLVMValueRef all = LLVMAddFunction(module, variables_constructor.name, type), entry;
    LLVMPositionBuilderAtEnd(ir.builder, LLVMAppendBasicBlockInContext(ir.context, all, ""));
    for (unsigned i = 0; (entry = LLVMGetAggregateElement(LLVMGetInitializer(list), i)); i++) {
        // Clang makes some of them kernels, for a runtime to enqueue.
        LLVMValueRef one = LLVMGetAggregateElement(entry, FUNCTION_FIELD);
        LLVMSetFunctionCallConv(one, LLVMSPIRFUNCCallConv);
        LLVMSetInstructionCallConv(ir_call(&ir, one, NULL), LLVMSPIRFUNCCallConv);
    }
    LLVMBuildRetVoid(ir.builder);
    LLVMDeleteGlobal(list);
    ir_close(&ir);
    return all;
}
