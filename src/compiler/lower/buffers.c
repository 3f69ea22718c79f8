#include "compiler/lower/buffers.h"

#include "compiler/ir/address.h"

static bool may_be_global(LLVMTypeRef type)
{
    if (!ir_is_kind(type, LLVMPointerTypeKind))
        return false;
    unsigned space = LLVMGetPointerAddressSpace(type);
    return space == IR_GLOBAL || space == IR_GENERIC;
}

static bool is_given_by_runtime(const item *work, LLVMValueRef load)
{
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    int argument = item_argument_at(work, pointer);
    if (argument >= 0)
        return work->kernel->arguments[argument].kind != ARGUMENT_VALUE;
    return address_of(work->ir, pointer).base == LLVMGetParam(work->function, ITEM_LAUNCH);
}

bool buffers_are_bypassed(const item *work)
{
    IR_EACH_FUNCTION (function, work->ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (may_be_global(LLVMTypeOf(instruction)) &&
                (LLVMIsAIntToPtrInst(instruction) ||
                 (LLVMIsALoadInst(instruction) && !is_given_by_runtime(work, instruction))))
                return true;
    return false;
}

bool buffers_find_accesses(const item *work, unsigned argument, ir_values *accesses)
{
    if (work->kernel->arguments[argument].kind != ARGUMENT_BUFFER ||
        !item_knows(work, VARIANT_DISJOINT_BUFFERS) || work->bypasses_buffers)
        return false;
    IR_EACH_IN_FUNCTION (load, work->function) {
        if (!LLVMIsALoadInst(load) ||
            item_argument_at(work, LLVMGetOperand(load, 0)) != (int)argument)
            continue;
        ir_values pointers = {0};
        if (!ir_is_kind(LLVMTypeOf(load), LLVMPointerTypeKind) ||
            !address_find_accesses(work->ir, load, &pointers, accesses))
            return false;
    }
    return true;
}

static bool only_stores(const ir_values *accesses)
{
    VECTOR_EACH (access, accesses)
        if (!LLVMIsAStoreInst(*access) || !ir_is_plain_access(*access))
            return false;
    return true;
}

void buffers_mark_streams(item *work)
{
    for (unsigned i = 0; item_knows(work, VARIANT_STREAMING) && i < work->kernel->argument_count;
         i++) {
        ir_values accesses = {0};
        if (buffers_find_accesses(work, i, &accesses) && only_stores(&accesses))
            VECTOR_EACH (store, &accesses)
                ir_tag(work->ir, *store, BUFFERS_STREAMING_TAG);
    }
}
