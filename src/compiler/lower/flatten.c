#include "compiler/lower/flatten.h"

#include "compiler/lower/item.h"
#include "compiler/lower/objects.h"
#include "compiler/lower/operand_checks.h"
#include "compiler/lower/subscripts.h"

#include <string.h>

static void demand_inlining(const ir_unit *ir, LLVMValueRef function)
{
    ir_demand_inlining(ir, function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        ir_remove_attribute(function, i + 1, "noalias");
}

static void inline_callers(const ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_USE (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (call &&
            !ir_has_attribute(ir_function_of(call), LLVMAttributeFunctionIndex, "alwaysinline") &&
            LLVMGetLinkage(ir_function_of(call)) == LLVMInternalLinkage) {
            demand_inlining(ir, ir_function_of(call));
            inline_callers(ir, ir_function_of(call));
        }
    }
}

// An image's accesses are the library's own business.
static bool may_access_for_caller(LLVMValueRef function)
{
    if (LLVMIsDeclaration(function) || strstr(ir_name(function), "ocl_image"))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (ir_is_kind(LLVMTypeOf(LLVMGetParam(function, i)), LLVMPointerTypeKind))
            return true;
    return false;
}

void flatten_mark_program(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        if (LLVMGetLinkage(function) == LLVMInternalLinkage) {
            object_note_declarations(ir, function);
            subscripts_mark(ir, function);
            operand_checks_mark(ir, function);
            demand_inlining(ir, function);
        }
    }
}

// Built-ins that are inlined take the line of their call.
static void inline_into(ir_unit *ir, LLVMValueRef kernel)
{
    IR_EACH_FUNCTION (function, ir->module)
        if (may_access_for_caller(function))
            demand_inlining(ir, function);
    LLVMValueRef barrier = LLVMGetNamedFunction(ir->module, ITEM_BARRIER);
    if (barrier)
        inline_callers(ir, barrier);
    ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_run_passes(ir, NULL, "always-inline,globaldce");
}

// A test of an undefined index could pass while the access goes elsewhere.
static void define_variables(ir_unit *ir, LLVMValueRef kernel)
{
    IR_EACH_IN_FUNCTION (instruction, kernel) {
        if (ir_calls(instruction, "llvm.lifetime.")) {
            LLVMInstructionEraseFromParent(instruction);
        } else if (LLVMIsAAllocaInst(instruction) &&
                   ir_is_scalar(LLVMGetAllocatedType(instruction))) {
            LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(instruction));
            ir_write(ir, instruction, LLVMConstNull(LLVMGetAllocatedType(instruction)));
        }
    }
    ir_run_passes(ir, kernel, "unreachableblockelim,lower-switch,mem2reg");
}

void flatten_kernel(ir_unit *ir, LLVMValueRef kernel)
{
    inline_into(ir, kernel);
    define_variables(ir, kernel);
}
