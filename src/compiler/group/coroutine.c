// LLVM's switched-resume coroutines do the work. Code that never stops stays as it was, and only
// the values that live across a stop are saved.
#include "compiler/group/coroutine.h"

#include "compiler/lower/sub_groups.h"

#include <string.h>

static LLVMValueRef call_intrinsic(ir_unit *ir, const char *name, LLVMValueRef *arguments)
{
    return ir_call(ir, ir_intrinsic(ir, name, NULL, 0), arguments);
}

static LLVMValueRef no_token(const ir_unit *ir)
{
    return LLVMConstNull(LLVMTokenTypeInContext(ir->context));
}

static LLVMValueRef begin(ir_unit *ir, LLVMValueRef function)
{
    LLVMValueRef null = LLVMConstNull(ir->pointer);
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "presplitcoroutine");
    ir_position_at_entry(ir, function);
    LLVMValueRef id = call_intrinsic(ir, "llvm.coro.id",
                                     (LLVMValueRef[]){ir_integer(ir->i32, 0), null, null, null});
    return call_intrinsic(ir, "llvm.coro.begin", (LLVMValueRef[]){id, LLVMGetLastParam(function)});
}

// Replaces a call or a return. Nothing is ever destroyed, so any answer but "resume" means "leave".
static void stop_at(ir_unit *ir, LLVMValueRef instruction, LLVMBasicBlockRef leave)
{
    bool is_final = LLVMIsAReturnInst(instruction);
    LLVMBasicBlockRef after = ir_open_gap(ir, instruction);
    LLVMInstructionEraseFromParent(instruction);
    LLVMValueRef answer = call_intrinsic(
        ir, "llvm.coro.suspend", (LLVMValueRef[]){no_token(ir), ir_integer(ir->i1, is_final)});
    LLVMAddCase(LLVMBuildSwitch(ir->builder, answer, leave, 1), ir_integer(ir->i8, 0), after);
    if (is_final) {
        LLVMPositionBuilderAtEnd(ir->builder, after);
        LLVMBuildUnreachable(ir->builder);
    }
}

static void add_stops(ir_unit *ir, LLVMValueRef function)
{
    ir_values stops = {0};
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_calls(instruction, COLLECTIVE_REPEAT) || LLVMIsAReturnInst(instruction))
            VECTOR_PUSH(ir->memory, &stops, instruction);

    LLVMValueRef handle = begin(ir, function);
    LLVMBasicBlockRef leave = ir_add_block(ir, "leave");
    LLVMPositionBuilderAtEnd(ir->builder, leave);
    call_intrinsic(ir, "llvm.coro.end",
                   (LLVMValueRef[]){handle, ir_integer(ir->i1, 0), no_token(ir)});
    LLVMBuildRetVoid(ir->builder);
    VECTOR_EACH (stop, &stops)
        stop_at(ir, *stop, leave);
}

static uint64_t frame_property(LLVMValueRef resume, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMGetEnumAttributeValue(LLVMGetEnumAttributeAtIndex(resume, 1, kind));
}

coroutine coroutine_from(ir_unit *ir, LLVMValueRef function)
{
    const char *resume_name = arena_printf(ir->memory, "%s.resume", ir_name(function));
    ir_verify(function);
    ir_run_passes(ir, function, "sroa<modify-cfg>,early-cse");
    add_stops(ir, function);

    // LLVM splits only what the module's external functions can reach.
    LLVMSetLinkage(function, LLVMExternalLinkage);
    ir_run_passes(ir, NULL, "coro-early,cgscc(coro-split),coro-cleanup");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMValueRef resume = LLVMGetNamedFunction(ir->module, resume_name);
    return (coroutine){function, resume, frame_property(resume, "dereferenceable"),
                       frame_property(resume, "align")};
}

// A frame begins with the address to resume at.
LLVMValueRef coroutine_is_stopped(ir_unit *ir, LLVMValueRef frame)
{
    return LLVMBuildIsNotNull(ir->builder, ir_load_field(ir, ir->pointer, frame, 0), "");
}
