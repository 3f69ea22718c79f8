#include "compiler/frontend/dead_ends.h"

#include "base/numbers.h"
#include "compiler/ir/ir.h"
#include "compiler/lower/sites.h"
#include "compiler/lower/traps.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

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

// The line goes into the call, since most code is generated without line tables.
static void describe_trap(ir_unit *ir, LLVMValueRef call)
{
    const char *place = site_place(ir, call);
    const char *cause = arena_printf(ir->memory, "reached __builtin_trap() at %s",
                                     place ? place : "an unknown line");
    LLVMValueRef bytes = LLVMConstStringInContext2(ir->context, cause, strlen(cause), false);
    LLVMValueRef text =
        LLVMAddGlobalInAddressSpace(ir->module, LLVMTypeOf(bytes), "trap", IR_CONSTANT);
    LLVMSetInitializer(text, bytes);
    LLVMSetLinkage(text, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(text, true);
    LLVMPositionBuilderBefore(ir->builder, call);
    ir_call_named(ir, TRAPS_FUNCTION, ir->none, &text, 1);
    LLVMInstructionEraseFromParent(call);
}

// A function of another type is left as it is. A link may have added a number to the name.
static void replace_device_assert(ir_unit *ir, LLVMValueRef function)
{
    LLVMTypeRef text = LLVMPointerTypeInContext(ir->context, IR_GENERIC), id = ir->i64;
    LLVMTypeRef parameters[] = {text, text, ir->i32, text, id, id, id, id, id, id};
    LLVMTypeRef type = LLVMFunctionType(ir->none, parameters, COUNT_OF(parameters), false);
    IR_EACH_USE (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use)), arguments[4];
        if (!call || LLVMGetCalledValue(call) != function ||
            LLVMGetCalledFunctionType(call) != type)
            continue;
        for (unsigned i = 0; i < COUNT_OF(arguments); i++)
            arguments[i] = LLVMGetOperand(call, i);
        LLVMPositionBuilderBefore(ir->builder, call);
        ir_call_named(ir, TRAPS_ASSERTION, ir->none, arguments, COUNT_OF(arguments));
        LLVMInstructionEraseFromParent(call);
    }
}

void dead_ends_remove(compiler_job *job, LLVMModuleRef module)
{
    ir_unit ir;
    ir_open(&ir, &job->memory, NULL, module);
    IR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            return_from_unreachable(&ir, function);
    IR_EACH_FUNCTION (function, module)
        if (ir_name_starts_with(function, TRAPS_DEVICE_ASSERT))
            replace_device_assert(&ir, function);
    LLVMValueRef trap = LLVMGetNamedFunction(module, "llvm.trap");
    if (trap)
        IR_EACH_USE (use, trap)
            describe_trap(&ir, LLVMGetUser(use));
    ir_close(&ir);
}
