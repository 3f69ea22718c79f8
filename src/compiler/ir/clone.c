#include "compiler/ir/clone.h"

static LLVMValueRef twin(const map *twins, LLVMValueRef value)
{
    LLVMValueRef found = map_get(twins, value);
    return found ? found : value;
}

static LLVMBasicBlockRef twin_block(const map *twins, LLVMBasicBlockRef block)
{
    return LLVMValueAsBasicBlock(twin(twins, LLVMBasicBlockAsValue(block)));
}

// Gives `to` a twin of each way into the phi `from` that the copy has.
static void add_twin_edges(const map *twins, LLVMValueRef from, LLVMValueRef to)
{
    for (unsigned i = 0, count = LLVMCountIncoming(from); i < count; i++) {
        LLVMValueRef value = twin(twins, LLVMGetIncomingValue(from, i));
        LLVMBasicBlockRef block = twin_block(twins, LLVMGetIncomingBlock(from, i));
        if (block != LLVMGetIncomingBlock(from, i))
            LLVMAddIncoming(to, &value, &block, 1);
    }
}

loop_clone clone_loop(ir_unit *ir, const cfg *graph, const cfg_loop *loop)
{
    map twins = {0};
    LLVMBasicBlockRef entry = ir_add_block(ir, "");
    map_put(ir->memory, &twins, loop->header->dominator->llvm, entry);
    CFG_EACH_IN_LOOP (block, graph, loop)
        map_put(ir->memory, &twins, block->llvm, ir_add_block(ir, ""));
    LLVMPositionBuilderAtEnd(ir->builder, entry);
    LLVMBuildBr(ir->builder, twin_block(&twins, loop->header->llvm));
    CFG_EACH_IN_LOOP (block, graph, loop) {
        LLVMPositionBuilderAtEnd(ir->builder, twin_block(&twins, block->llvm));
        IR_EACH_INSTRUCTION (original, block->llvm) {
            LLVMValueRef copy = LLVMIsAPHINode(original)
                                    ? LLVMBuildPhi(ir->builder, LLVMTypeOf(original), "")
                                    : LLVMInstructionClone(original);
            map_put(ir->memory, &twins, original, copy);
            if (LLVMIsAPHINode(copy))
                continue;
            LLVMInsertIntoBuilder(ir->builder, copy);
            for (int i = 0; i < LLVMGetNumOperands(copy); i++)
                LLVMSetOperand(copy, i, twin(&twins, LLVMGetOperand(copy, i)));
        }
    }
    CFG_EACH_IN_LOOP (block, graph, loop)
        IR_EACH_PHI (phi, block->llvm)
            add_twin_edges(&twins, phi, twin(&twins, phi));
    return (loop_clone){entry, twins};
}

void clone_join_exits(const loop_clone *copy, const cfg_loop *loop)
{
    VECTOR_EACH (exit, &loop->exits)
        IR_EACH_PHI (phi, (*exit)->llvm)
            add_twin_edges(&copy->twins, phi, phi);
}

LLVMValueRef clone_value(const loop_clone *copy, LLVMValueRef original)
{
    return twin(&copy->twins, original);
}

LLVMBasicBlockRef clone_block(const loop_clone *copy, LLVMBasicBlockRef original)
{
    return twin_block(&copy->twins, original);
}
