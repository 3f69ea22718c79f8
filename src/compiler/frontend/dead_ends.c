#include "compiler/frontend/dead_ends.h"

#include "base/map.h"
#include "compiler/ir/bridge.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>

// Marks every function through which a kernel reaches `callee`.
static void inline_callers(ir_unit *ir, LLVMValueRef callee, map *marked)
{
    IR_EACH_USE (use, callee) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call)
            continue;
        ir_remove_attribute(call, LLVMAttributeFunctionIndex, "noinline");
        LLVMValueRef caller = ir_function_of(call);
        if (map_get(marked, caller) || LLVMGetFunctionCallConv(caller) == LLVMSPIRKERNELCallConv)
            continue;
        map_put(ir->memory, marked, caller, caller);
        ir_remove_attribute(caller, LLVMAttributeFunctionIndex, "optnone");
        ir_remove_attribute(caller, LLVMAttributeFunctionIndex, "noinline");
        ir_add_attribute(ir, caller, LLVMAttributeFunctionIndex, "alwaysinline");
        inline_callers(ir, caller, marked);
    }
}

static void return_instead(ir_unit *ir, LLVMValueRef terminator)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(ir_function_of(terminator)));
    LLVMPositionBuilderBefore(ir->builder, terminator);
    if (result == ir->none)
        LLVMBuildRetVoid(ir->builder);
    else
        LLVMBuildRet(ir->builder, LLVMConstNull(result));
    LLVMInstructionEraseFromParent(terminator);
}

static void return_from_unreachable(ir_unit *ir, LLVMValueRef function)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noreturn");
    IR_EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            ir_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "noreturn");
    // One that has no source line is Clang's own, and truly cannot be reached.
    IR_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAUnreachableInst(end) && LLVMInstructionGetDebugLoc(end))
            return_instead(ir, end);
    }
}

// Once a trap stands in its kernel itself, a return ends the work-item.
static void return_from_traps(ir_unit *ir, LLVMValueRef trap)
{
    inline_callers(ir, trap, &(map){0});
    job_run_passes(ir->module, "always-inline");
    IR_EACH_USE (use, trap) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
        bridge_split_block(call);
        LLVMInstructionEraseFromParent(call);
        return_instead(ir, LLVMGetBasicBlockTerminator(block));
    }
}

void dead_ends_remove(compiler_job *job, LLVMModuleRef module)
{
    ir_unit ir;
    ir_open(&ir, &job->memory, NULL, module);
    IR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            return_from_unreachable(&ir, function);
    LLVMValueRef trap = LLVMGetNamedFunction(module, "llvm.trap");
    if (trap)
        return_from_traps(&ir, trap);
    ir_close(&ir);
}
