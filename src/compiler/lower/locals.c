// Local memory holds the kernel's own variables, which Clang makes globals, then its arguments.
#include "base/numbers.h"
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/item.h"
#include "weft/launch.h"

#include <stddef.h>

static void replace_global(LLVMValueRef global, LLVMValueRef pointer)
{
    LLVMReplaceAllUsesWith(global, pointer);
    LLVMDeleteGlobal(global);
}

static LLVMValueRef local_memory_at(item *work, uint64_t offset)
{
    ir_position_at_entry(work->ir, work->function);
    return ir_byte_offset(work->ir, LLVMGetParam(work->function, ITEM_LOCAL),
                          ir_integer(work->ir->i64, (int64_t)offset));
}

static void place_variable(item *work, LLVMValueRef variable)
{
    ir_unit *ir = work->ir;
    uint64_t bytes = ir_size(ir, LLVMGlobalGetValueType(variable));
    uint64_t alignment =
        max_u64(LLVMGetAlignment(variable),
                LLVMABIAlignmentOfType(ir->layout, LLVMGlobalGetValueType(variable)));
    if (bytes >= ir->cpu->vector_bytes)
        alignment = max_u64(alignment, ir->cpu->vector_bytes);

    uint64_t offset = round_up(work->local_bytes, min_u64(alignment, WEFT_ALIGNMENT));
    LLVMValueRef pointer = local_memory_at(work, offset);
    if (alignment > WEFT_ALIGNMENT) {
        pointer = item_align(work, pointer, alignment);
        bytes += alignment;
    }
    work->local_bytes = offset + bytes;
    replace_global(variable, pointer);
}

static void place_argument(item *work, unsigned index)
{
    ir_unit *ir = work->ir;
    LLVMValueRef global =
        LLVMGetNamedGlobal(ir->module, arena_printf(ir->memory, ITEM_LOCAL_ARGUMENT, index));
    if (!global)
        return;
    LLVMValueRef start = local_memory_at(work, work->local_bytes);
    LLVMValueRef offset = ir_load_field(ir, ir->i64, LLVMGetParam(work->function, ITEM_ARGUMENTS),
                                        work->kernel->arguments[index].offset +
                                            offsetof(weft_local_argument, offset));
    replace_global(global, ir_byte_offset(ir, start, offset));
}

// A group never leaves its thread, so nothing else can see an atomic in local memory.
static void mark_local_atomics(item *work)
{
    IR_EACH_IN_FUNCTION (access, work->function) {
        LLVMValueRef pointer = ir_accessed_address(access);
        if (pointer && LLVMIsAtomic(access) &&
            LLVMGetPointerAddressSpace(LLVMTypeOf(address_of(work->ir, pointer).base)) == IR_LOCAL)
            LLVMSetAtomicSingleThread(access, true);
    }
}

static bool is_local(LLVMValueRef global)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == IR_LOCAL;
}

void lower_locals(item *work)
{
    mark_local_atomics(work);
    IR_EACH_GLOBAL (global, work->ir->module)
        if (is_local(global))
            bridge_expand_constant_users(global);
    IR_EACH_GLOBAL (global, work->ir->module)
        if (is_local(global) && !LLVMIsDeclaration(global))
            place_variable(work, global);
    work->local_bytes = round_up(work->local_bytes, WEFT_ALIGNMENT);
    for (unsigned i = 0; i < work->kernel->argument_count; i++)
        place_argument(work, i);
}

void lower_unshared_atomics(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (access, function) {
            if (!ir_accessed_address(access) || !LLVMIsAtomic(access) ||
                !LLVMIsAtomicSingleThread(access))
                continue;
            if (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) {
                LLVMSetAtomicSingleThread(access, false);
                LLVMSetOrdering(access, LLVMAtomicOrderingNotAtomic);
            } else {
                bridge_unlock_atomic(access);
            }
        }
    }
}
