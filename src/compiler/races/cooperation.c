#include "compiler/races/cooperation.h"

#include "compiler/races/marks.h"
#include "weft/races.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef as_number(ir_unit *ir, LLVMValueRef value)
{
    return ir_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind)
               ? LLVMBuildPtrToInt(ir->builder, value, ir->i64, "")
               : LLVMBuildZExtOrBitCast(ir->builder, value, ir->i64, "");
}

// The library shares a copy out among the group. Told that it is the only item, one makes it all.
static void copy_alone(ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (call, function) {
        if (ir_calls(call, "__weft_local_id"))
            ir_replace(call, ir_integer(ir->i64, 0));
        else if (ir_calls(call, "__weft_local_size"))
            ir_replace(call, ir_integer(ir->i64, 1));
        else if (marks_is_built_in(ir_callee(call), "async_"))
            copy_alone(ir, ir_callee(call));
    }
}

static void watch_copy(site_table *sites, LLVMValueRef call)
{
    ir_unit *ir = sites->ir;
    copy_alone(ir, ir_callee(call));
    unsigned count = ir_input_count(call);
    LLVMValueRef record = ir_variable(ir, LLVMArrayType2(ir->i64, count));
    for (unsigned i = 0; i < count; i++)
        ir_write(ir, ir_scaled_offset(ir, record, ir_integer(ir->i64, i), sizeof(uint64_t)),
                 as_number(ir, LLVMGetOperand(call, i)));
    LLVMValueRef arguments[] = {record, ir_integer(ir->i32, count), tables_site(sites, call)};
    LLVMValueRef makes_it = ir_call_named(ir, "weft_watch_copy", ir->i32, arguments, 3);

    LLVMBasicBlockRef after = ir_open_gap(ir, call);
    ir_choice choice = ir_if(ir, LLVMBuildIsNotNull(ir->builder, makes_it, ""));
    LLVMInstructionRemoveFromParent(call);
    LLVMInsertIntoBuilder(ir->builder, call);
    ir_end_if(ir, choice);
    LLVMValueRef event = ir_call_named(ir, "weft_watch_copy_end", ir->i64, NULL, 0);
    LLVMReplaceAllUsesWith(call, LLVMBuildIntToPtr(ir->builder, event, LLVMTypeOf(call), ""));
    LLVMBuildBr(ir->builder, after);
}

static void watch_wait(ir_unit *ir, LLVMValueRef call)
{
    LLVMValueRef zero = ir_integer(ir->i32, 0);
    LLVMValueRef count = ir_combine(ir, "llvm.smax", LLVMGetOperand(call, 0), zero);
    LLVMBasicBlockRef after = ir_open_gap(ir, call);
    ir_counter index = ir_count(ir, zero, count);
    LLVMValueRef place =
        ir_scaled_offset(ir, LLVMGetOperand(call, 1), index.value, sizeof(uint64_t));
    LLVMValueRef event = as_number(ir, LLVMBuildLoad2(ir->builder, ir->pointer, place, ""));
    ir_call_named(ir, "weft_watch_copy_wait", ir->none, &event, 1);
    ir_end_count(ir, &index, ir_integer(ir->i32, 1));
    LLVMBuildBr(ir->builder, after);
}

static void watch_call(site_table *sites, LLVMValueRef call)
{
    ir_unit *ir = sites->ir;
    LLVMValueRef callee = ir_callee(call);
    LLVMPositionBuilderBefore(ir->builder, call);
    if (marks_is_built_in(callee, "barrier") || marks_is_built_in(callee, "work_group_barrier"))
        ir_call_named(ir, "weft_watch_barrier_flags", ir->none,
                      &(LLVMValueRef){LLVMGetOperand(call, 0)}, 1);
    else if (marks_is_built_in(callee, "async_work_group_copy_fence"))
        ir_call_named(ir, "weft_watch_copy_fence", ir->none, NULL, 0);
    else if (marks_is_built_in(callee, "async_work_group_") &&
             ir_input_count(call) <= WEFT_MOST_COPY_ARGUMENTS)
        watch_copy(sites, call);
    else if (marks_is_built_in(callee, "wait_group_events"))
        watch_wait(ir, call);
}

void cooperation_watch(site_table *sites)
{
    ir_unit *ir = sites->ir;
    ir_values calls = {0};
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (call, function)
            if (marks_is_built_in(ir_callee(call), "") && marks_is_own(function))
                VECTOR_PUSH(ir->memory, &calls, call);
    VECTOR_EACH (call, &calls)
        watch_call(sites, *call);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
