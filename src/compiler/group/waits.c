#include "compiler/group/waits.h"

#include "base/map.h"
#include "compiler/ir/address.h"

static bool may_be_global(LLVMValueRef pointer)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    return space == IR_GLOBAL || space == IR_GENERIC;
}

// After a fence or a barrier, even a plain load is made afresh.
static bool may_watch(const item *work, LLVMValueRef instruction)
{
    if (LLVMIsAFenceInst(instruction))
        return !ir_metadata(work->ir, instruction, IR_NEVER_POLLS_TAG);
    LLVMValueRef pointer = ir_accessed_address(instruction);
    if (!pointer || !may_be_global(pointer))
        return false;
    if (ir_polls(instruction))
        return true;
    if (!work->has_barriers || !LLVMIsALoadInst(instruction))
        return false;
    address place = address_of(work->ir, pointer);
    return !place.terms.count && LLVMIsALoadInst(place.base);
}

static bool is_in_cycle(arena *memory, LLVMBasicBlockRef block)
{
    map reached = {0};
    VECTOR(LLVMBasicBlockRef) pending = {0};
    VECTOR_PUSH(memory, &pending, block);
    while (pending.count && !map_get(&reached, block)) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(pending.items[--pending.count]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(jump, i);
            if (map_get(&reached, next))
                continue;
            map_put(memory, &reached, next, next);
            VECTOR_PUSH(memory, &pending, next);
        }
    }
    return map_get(&reached, block) != NULL;
}

// Functions that poll are always inlined, so the item function shows every such loop.
bool waits_across_groups(const item *work)
{
    LLVMBasicBlockRef examined = NULL;
    IR_EACH_IN_FUNCTION (instruction, work->function) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
        if (block == examined || !may_watch(work, instruction))
            continue;
        examined = block;
        arena scratch = {0};
        bool repeats = is_in_cycle(&scratch, block);
        arena_free(&scratch);
        if (repeats)
            return true;
    }
    return false;
}
