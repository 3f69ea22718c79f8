// Answers which address space a generic pointer is in. A private variable whose address is examined
// has escaped, so it lies whole in scratch memory.
#include "compiler/lower/item.h"

#include "compiler/lower/effects.h"
#include "weft/launch.h"

#include <stddef.h>

#define IS_LOCAL "__weft_is_local"
#define IS_PRIVATE "__weft_is_private"

static LLVMValueRef build_is_within(ir_unit *ir, LLVMValueRef pointer, LLVMValueRef start,
                                    LLVMValueRef bytes)
{
    pointer = LLVMBuildPtrToInt(ir->builder, pointer, ir->i64, "");
    start = LLVMBuildPtrToInt(ir->builder, start, ir->i64, "");
    return LLVMBuildICmp(ir->builder, LLVMIntULT, LLVMBuildSub(ir->builder, pointer, start, ""),
                         bytes, "");
}

static void lower_tests(const item *work, const char *name, item_parameter memory,
                        size_t size_field)
{
    ir_unit *ir = work->ir;
    LLVMValueRef primitive = LLVMGetNamedFunction(ir->module, name);
    if (!primitive)
        return;
    IR_EACH_USE (use, primitive) {
        LLVMValueRef call = LLVMGetUser(use);
        object_set origins = effects_origins(work, LLVMGetOperand(call, 0));
        if (!(origins & ~work->objects.global)) {
            ir_replace(call, ir_integer(ir->i1, 0));
            continue;
        }
        LLVMPositionBuilderBefore(ir->builder, call);
        LLVMValueRef bytes =
            ir_load_field(ir, ir->i64, LLVMGetParam(work->function, ITEM_LAUNCH), size_field);
        ir_replace(call, build_is_within(ir, LLVMGetOperand(call, 0),
                                         LLVMGetParam(work->function, memory), bytes));
    }
}

void lower_space_tests(const item *work)
{
    lower_tests(work, IS_LOCAL, ITEM_LOCAL, offsetof(weft_launch, local_bytes));
    lower_tests(work, IS_PRIVATE, ITEM_SCRATCH, offsetof(weft_launch, scratch_bytes));
}

void lower_static_local_tests(ir_unit *ir)
{
    LLVMValueRef import = LLVMGetNamedFunction(ir->module, IS_LOCAL);
    if (!import)
        return;
    LLVMTypeRef generic = LLVMTypeOf(LLVMGetParam(import, 0));
    LLVMValueRef test = ir_begin_function(ir, "weft.is_local", ir->i1, &generic, 1);
    LLVMAddAttributeAtIndex(test, LLVMAttributeReturnIndex, ir_attribute(ir, "zeroext", 0));
    LLVMReplaceAllUsesWith(import, test);

    LLVMValueRef pointer = LLVMGetParam(test, 0), found = ir_call(ir, import, &pointer);
    IR_EACH_GLOBAL (variable, ir->module) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) != IR_LOCAL)
            continue;
        LLVMValueRef bytes =
            ir_integer(ir->i64, (int64_t)ir_size(ir, LLVMGlobalGetValueType(variable)));
        found = LLVMBuildOr(ir->builder, found, build_is_within(ir, pointer, variable, bytes), "");
    }
    LLVMBuildRet(ir->builder, found);
}
