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

static bool has_one_use(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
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

// The load of a vector, or of the scalar that it broadcasts. NULL for any other value.
static LLVMValueRef load_behind(LLVMValueRef value)
{
    if (!ir_is_kind(LLVMTypeOf(value), LLVMVectorTypeKind))
        return NULL;
    LLVMValueRef first = LLVMIsAShuffleVectorInst(value) ? LLVMGetOperand(value, 0) : NULL;
    if (first && LLVMIsAInsertElementInst(first) && has_one_use(first) &&
        has_one_use(LLVMGetOperand(first, 1)))
        value = LLVMGetOperand(first, 1);
    return LLVMIsALoadInst(value) && ir_is_plain_access(value) ? value : NULL;
}

static void sink(LLVMValueRef value, LLVMValueRef user)
{
    if (!LLVMIsALoadInst(value)) {
        ir_move_before(LLVMGetOperand(LLVMGetOperand(value, 0), 1), user);
        ir_move_before(LLVMGetOperand(value, 0), user);
    }
    ir_move_before(value, user);
}

static void sink_into(ir_unit *ir, LLVMBasicBlockRef before, LLVMBasicBlockRef loop)
{
    ir_values writers = {0};
    IR_EACH_INSTRUCTION (instruction, loop)
        note_writer(ir, instruction, &writers);
    map free_to_move = {0}, sinkable = {0};
    for (LLVMValueRef each = LLVMGetLastInstruction(before); each;
         each = LLVMGetPreviousInstruction(each)) {
        note_writer(ir, each, &writers);
        if (LLVMIsALoadInst(each) && is_apart_from_all(ir, each, &writers))
            map_put(ir->memory, &free_to_move, each, each);
    }
    IR_EACH_INSTRUCTION (each, before)
        if (load_behind(each) && map_get(&free_to_move, load_behind(each)) &&
            is_used_only_in(each, loop))
            map_put(ir->memory, &sinkable, each, each);
    if (sinkable.count < ir->cpu->vector_registers)
        return;
    IR_EACH_INSTRUCTION (user, loop) {
        for (unsigned i = 0; i < ir_input_count(user); i++) {
            LLVMValueRef value = map_get(&sinkable, LLVMGetOperand(user, i));
            if (value && LLVMGetInstructionParent(value) != loop)
                sink(value, user);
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
