#include "compiler/backend/hoisted_loads.h"

#include "compiler/ir/bridge.h"
#include "compiler/lower/alias.h"

static bool is_used_only_in(LLVMValueRef value, LLVMBasicBlockRef block)
{
    IR_EACH_USE (use, value)
        if (LLVMIsAPHINode(LLVMGetUser(use)) || LLVMGetInstructionParent(LLVMGetUser(use)) != block)
            return false;
    return ir_is_used(value);
}

static bool is_apart_from_all(const ir_unit *ir, LLVMValueRef load, const ir_values *writers)
{
    VECTOR_EACH (writer, writers)
        if (!alias_are_apart(ir, load, *writer))
            return false;
    return true;
}

static void note_writer(const ir_unit *ir, LLVMValueRef instruction, ir_values *writers)
{
    if (bridge_has_effects(instruction) && !ir_calls(instruction, "llvm.prefetch"))
        VECTOR_PUSH(ir->memory, writers, instruction);
}

static void sink_into(ir_unit *ir, LLVMBasicBlockRef before, LLVMBasicBlockRef loop)
{
    ir_values writers = {0};
    IR_EACH_INSTRUCTION (instruction, loop)
        note_writer(ir, instruction, &writers);
    map sinkable = {0};
    for (LLVMValueRef each = LLVMGetLastInstruction(before); each;
         each = LLVMGetPreviousInstruction(each)) {
        note_writer(ir, each, &writers);
        if (LLVMIsALoadInst(each) && ir_is_plain_access(each) &&
            ir_is_kind(LLVMTypeOf(each), LLVMVectorTypeKind) && is_used_only_in(each, loop) &&
            is_apart_from_all(ir, each, &writers))
            map_put(ir->memory, &sinkable, each, each);
    }
    if (sinkable.count < ir->cpu->vector_registers)
        return;
    IR_EACH_INSTRUCTION (user, loop) {
        for (unsigned i = 0; i < ir_input_count(user); i++) {
            LLVMValueRef load = map_get(&sinkable, LLVMGetOperand(user, i));
            if (!load || LLVMGetInstructionParent(load) == loop)
                continue;
            LLVMInstructionRemoveFromParent(load);
            LLVMPositionBuilderBefore(ir->builder, user);
            LLVMInsertIntoBuilder(ir->builder, load);
        }
    }
}

static bool repeats_itself(LLVMBasicBlockRef block)
{
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    return ir_condition(block) &&
           (LLVMGetSuccessor(jump, 0) == block || LLVMGetSuccessor(jump, 1) == block);
}

void hoisted_loads_sink(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_BLOCK (loop, function) {
            LLVMValueRef phi = LLVMIsAPHINode(LLVMGetFirstInstruction(loop));
            if (phi && LLVMCountIncoming(phi) == 2 && repeats_itself(loop))
                sink_into(ir, LLVMGetIncomingBlock(phi, LLVMGetIncomingBlock(phi, 0) == loop),
                          loop);
        }
    }
}
