#include "compiler/lower/zeroing.h"

#include "protocol/options.h"

static void zero_after(ir_unit *ir, LLVMValueRef place, LLVMValueRef variable)
{
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(place));
    LLVMBuildMemSet(ir->builder, variable, LLVMConstNull(ir->i8),
                    ir_integer(ir->i64, (int64_t)ir_size(ir, LLVMGetAllocatedType(variable))),
                    LLVMGetAlignment(variable));
}

// The start of a variable's lifetime makes its contents undefined again.
static void zero_private(ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function) {
        LLVMValueRef variable =
            ir_calls(instruction, "llvm.lifetime.start")
                ? LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1)
                : instruction;
        if (LLVMIsAAllocaInst(variable))
            zero_after(ir, instruction, variable);
    }
}

static void call_on(ir_unit *ir, const char *name, LLVMValueRef start, uint64_t number)
{
    ir_call_named(ir, name, ir->none, (LLVMValueRef[]){start, ir_integer(ir->i64, (int64_t)number)},
                  2);
}

static void zero_local(ir_unit *ir, const kernel_signature *kernel, LLVMValueRef function)
{
    ir_position_at_entry(ir, function);
    bool has_any = false;
    IR_EACH_GLOBAL (variable, ir->module) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) != IR_LOCAL || !ir_is_used(variable))
            continue;
        call_on(ir, "__weft_zero_local", variable, ir_size(ir, LLVMGlobalGetValueType(variable)));
        has_any = true;
    }
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        if (kernel->arguments[i].kind != ARGUMENT_LOCAL)
            continue;
        call_on(ir, "__weft_zero_local_argument", LLVMGetParam(function, i),
                kernel->arguments[i].offset);
        has_any = true;
    }
    if (has_any)
        ir_call_named(ir, "__weft_await_zeros", ir->none, NULL, 0);
}

void lower_zeroing(ir_unit *ir, const kernel_signature *kernel, uint32_t flags)
{
    LLVMValueRef entry = LLVMGetNamedFunction(ir->module, kernel->name);
    if (flags & OPTION_ZERO_LOCAL && entry && !LLVMIsDeclaration(entry) &&
        LLVMCountParams(entry) == kernel->argument_count)
        zero_local(ir, kernel, entry);
    if (flags & OPTION_ZERO_PRIVATE)
        IR_EACH_FUNCTION (function, ir->module)
            zero_private(ir, function);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
