// Clang writes `v.x`, `v.xy` or `v[i]` by loading the vector and storing all of it back. That would
// undo what another item writes to the other components in between, as the next SIMD lane may.
#include "compiler/ir/bridge.h"
#include "compiler/lower/item.h"

// The load of the vector that `store` writes back with some components changed, or NULL.
static LLVMValueRef edited_load(const ir_unit *ir, LLVMValueRef store)
{
    LLVMValueRef edit = LLVMGetOperand(store, 0), pointer = ir_accessed_address(store);
    if ((!LLVMIsAInsertElementInst(edit) && !LLVMIsAShuffleVectorInst(edit)) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == IR_PRIVATE)
        return NULL;
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(edit, 0));
    if (!load || ir_accessed_address(load) != pointer || LLVMTypeOf(load) != LLVMTypeOf(edit) ||
        ir_only_user(load) != edit || ir_only_user(edit) != store ||
        ir_bits(ir, LLVMGetElementType(LLVMTypeOf(load))) % 8)
        return NULL;
    LLVMValueRef between = LLVMGetNextInstruction(load);
    while (between && !bridge_has_effects(between))
        between = LLVMGetNextInstruction(between);
    return between == store ? load : NULL;
}

static void store_component(ir_unit *ir, LLVMValueRef whole, LLVMValueRef index, LLVMValueRef value)
{
    if (ir_bits(ir, LLVMTypeOf(index)) < 32) // an address would take a `true` for minus one
        index = LLVMBuildZExt(ir->builder, index, ir->i32, "");
    LLVMValueRef pointer = ir_component_address(ir, whole, index);
    LLVMValueRef store = LLVMBuildStore(ir->builder, value, pointer);
    LLVMSetVolatile(store, LLVMGetVolatile(whole));
    if (LLVMGetAlignment(whole) < LLVMGetAlignment(store))
        LLVMSetAlignment(store, LLVMGetAlignment(whole));
}

static void store_changed_components(ir_unit *ir, LLVMValueRef store, LLVMValueRef shuffle)
{
    int count = (int)LLVMGetNumMaskElements(shuffle);
    for (int i = 0; i < count; i++) {
        int source = LLVMGetMaskValue(shuffle, i);
        if (source == i || source == LLVMGetUndefMaskElem())
            continue;
        LLVMValueRef value =
            LLVMBuildExtractElement(ir->builder, LLVMGetOperand(shuffle, source / count),
                                    ir_integer(ir->i32, source % count), "");
        store_component(ir, store, ir_integer(ir->i32, i), value);
    }
}

static void narrow(ir_unit *ir, LLVMValueRef store, LLVMValueRef load)
{
    LLVMValueRef edit = LLVMGetOperand(store, 0);
    LLVMPositionBuilderBefore(ir->builder, store);
    if (LLVMIsAInsertElementInst(edit))
        store_component(ir, store, LLVMGetOperand(edit, 2), LLVMGetOperand(edit, 1));
    else
        store_changed_components(ir, store, edit);
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(edit);
    if (!ir_is_used(load)) // a swizzle in place takes the new components from it
        LLVMInstructionEraseFromParent(load);
}

void lower_component_stores(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (store, function) {
            LLVMValueRef load = LLVMIsAStoreInst(store) ? edited_load(ir, store) : NULL;
            if (load)
                narrow(ir, store, load);
        }
    }
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
