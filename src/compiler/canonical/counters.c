// Lanes would gather `counts[key]`, add to it and scatter it. It takes half as long if each updates
// its own in turn, which is how they make an atomic that no other thread sees.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/bridge.h"
#include "compiler/shape/shape.h"

// The load that the store's value is the sum of, with nothing else to use either; or NULL.
static LLVMValueRef counted_load(LLVMValueRef store)
{
    if (!LLVMIsAStoreInst(store) || !ir_is_plain_access(store))
        return NULL;
    LLVMValueRef sum = LLVMGetOperand(store, 0);
    if (ir_opcode(sum) != LLVMAdd || !ir_only_user(sum) || !ir_is_scalar(LLVMTypeOf(sum)))
        return NULL;
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(sum));
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return NULL;
    for (LLVMValueRef each = store; (each = LLVMGetPreviousInstruction(each));) {
        if (bridge_has_effects(each))
            return NULL;
        if (LLVMIsALoadInst(each) && ir_only_user(each) == sum &&
            ir_accessed_address(each) == ir_accessed_address(store))
            return each;
    }
    return NULL;
}

bool canonical_may_have_counters(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (store, function)
        if (counted_load(store))
            return true;
    return false;
}

static void make_update(ir_unit *ir, LLVMValueRef store)
{
    LLVMValueRef load = counted_load(store), sum = LLVMGetOperand(store, 0);
    LLVMPositionBuilderBefore(ir->builder, store);
    LLVMValueRef update = LLVMBuildAtomicRMW(
        ir->builder, LLVMAtomicRMWBinOpAdd, ir_accessed_address(store),
        LLVMGetOperand(sum, LLVMGetOperand(sum, 0) == load), LLVMAtomicOrderingMonotonic, true);
    LLVMSetAlignment(update, LLVMGetAlignment(store));
    alias_copy(ir, update, store);
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(sum);
    LLVMInstructionEraseFromParent(load);
}

bool canonical_counters(ir_unit *ir, LLVMValueRef function)
{
    const shapes *known = shapes_along_first_dimension(ir, cfg_build(ir, function));
    ir_values stores = {0};
    IR_EACH_IN_FUNCTION (store, function) {
        LLVMValueRef pointer = ir_accessed_address(store);
        if (counted_load(store) && shape_of(known, pointer).kind == SHAPE_VARYING &&
            shapes_is_looked_up(known, pointer))
            VECTOR_PUSH(ir->memory, &stores, store);
    }
    VECTOR_EACH (store, &stores)
        make_update(ir, *store);
    return stores.count;
}
