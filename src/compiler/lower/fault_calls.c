#include "compiler/lower/fault_calls.h"

#include "base/numbers.h"
#include "compiler/lower/sites.h"

#include <llvm-c/DebugInfo.h>

#define REPORTER "weft.report"

void fault_limit_effects(const ir_unit *ir, LLVMValueRef function, enum fault_effects memory)
{
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            ir_attribute(ir, "memory", memory));
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "nounwind");
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "willreturn");
}

static LLVMValueRef call_primitive(ir_unit *ir, const char *name, LLVMTypeRef result,
                                   LLVMValueRef dimension)
{
    LLVMValueRef call = ir_call_named(ir, name, result, &dimension, dimension != NULL);
    fault_limit_effects(ir, ir_callee(call), FAULT_NO_MEMORY);
    return call;
}

LLVMValueRef fault_launch(ir_unit *ir)
{
    return call_primitive(ir, "__weft_launch", LLVMPointerTypeInContext(ir->context, IR_GLOBAL),
                          NULL);
}

const char *fault_line(const checker *pass, LLVMValueRef instruction)
{
    const char *line = site_describe(pass->ir, pass->binary, instruction);
    return line ? line : "an unknown line";
}

LLVMValueRef fault_constant(const ir_unit *ir, LLVMValueRef *fields, unsigned count)
{
    LLVMValueRef contents = LLVMConstStructInContext(ir->context, fields, count, false);
    LLVMValueRef record = LLVMAddGlobal(ir->module, LLVMTypeOf(contents), "");
    LLVMSetInitializer(record, contents);
    LLVMSetGlobalConstant(record, true);
    LLVMSetLinkage(record, LLVMPrivateLinkage);
    LLVMSetAlignment(record, sizeof(uint64_t));
    return record;
}

// Lanes call an import one by one. A function around it has that loop once, not at every access.
static void define_reporter(ir_unit *ir, LLVMValueRef function)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(ir->builder);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "noinline");
    fault_limit_effects(ir, function, FAULT_OWN_MEMORY);
    LLVMValueRef *arguments = ARENA_NEW(ir->memory, LLVMValueRef, LLVMCountParams(function));
    LLVMGetParams(function, arguments);
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    LLVMValueRef call =
        ir_call_named(ir, WEFT_FAULT_SYMBOL, ir->i32, arguments, LLVMCountParams(function));
    LLVMInstructionSetDebugLoc(call, NULL);
    LLVMInstructionSetDebugLoc(LLVMBuildRet(ir->builder, call), NULL);
    LLVMPositionBuilderAtEnd(ir->builder, here);
}

LLVMValueRef fault_report(const checker *pass, const fault_call *call)
{
    ir_unit *ir = pass->ir;
    LLVMValueRef site[] = {ir_string(ir, fault_line(pass, call->instruction)),
                           ir_integer(ir->i64, call->check), ir_integer(ir->i64, call->use),
                           ir_integer(ir->i64, (int64_t)call->number)};
    enum {
        VALUES = 3,
        IDS = VALUES + 3
    };
    LLVMValueRef arguments[IDS + 3] = {pass->objects.launch,
                                       fault_constant(ir, site, COUNT_OF(site)),
                                       call->object ? call->object : LLVMConstNull(ir->pointer)};
    for (unsigned i = 0; i < 3; i++) {
        arguments[VALUES + i] = call->values[i] ? call->values[i] : ir_integer(ir->i64, 0);
        arguments[IDS + i] =
            call_primitive(ir, "__weft_global_id", ir->i64, ir_integer(ir->i32, i));
    }
    LLVMValueRef answer = ir_call_named(ir, REPORTER, ir->i32, arguments, COUNT_OF(arguments));
    if (LLVMIsDeclaration(ir_callee(answer)))
        define_reporter(ir, ir_callee(answer));
    return LLVMBuildIsNotNull(ir->builder, answer, "");
}

void fault_report_if(const checker *pass, LLVMValueRef condition, const fault_call *call)
{
    ir_unit *ir = pass->ir;
    if (LLVMIsNull(condition))
        return;
    LLVMBasicBlockRef after = ir_open_gap(ir, call->instruction);
    ir_choice choice = ir_if_rarely(ir, condition);
    fault_report(pass, call);
    ir_end_if(ir, choice);
    LLVMBuildBr(ir->builder, after);
}

bool fault_is_call(LLVMValueRef value)
{
    return ir_calls(value, REPORTER);
}

bool fault_calls_exist(const ir_unit *ir)
{
    return LLVMGetNamedFunction(ir->module, REPORTER);
}
