#include "compiler/backend/hoisted_loads.h"

#include "compiler/ir/bridge.h"
#include "compiler/ir/cfg.h"
#include "compiler/lower/alias.h"

// The one block in which the value is used, other than by a phi. NULL if there is no such block.
static LLVMBasicBlockRef block_of_uses(LLVMValueRef value)
{
    LLVMBasicBlockRef block = NULL;
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user) || (block && LLVMGetInstructionParent(user) != block))
            return NULL;
        block = LLVMGetInstructionParent(user);
    }
    return block;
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

static void sink_into(ir_unit *ir, const cfg *graph, const cfg_loop *loop)
{
    LLVMBasicBlockRef before = loop->header->dominator->llvm;
    ir_values writers = {0};
    CFG_EACH_IN_LOOP (block, graph, loop)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            note_writer(ir, instruction, &writers);
    map free_to_move = {0}, sinkable = {0};
    for (LLVMValueRef each = LLVMGetLastInstruction(before); each;
         each = LLVMGetPreviousInstruction(each)) {
        note_writer(ir, each, &writers);
        if (LLVMIsALoadInst(each) && is_apart_from_all(ir, each, &writers))
            map_put(ir->memory, &free_to_move, each, each);
    }
    IR_EACH_INSTRUCTION (each, before) {
        LLVMValueRef load = load_behind(each);
        LLVMBasicBlockRef user = load && map_get(&free_to_move, load) ? block_of_uses(each) : NULL;
        if (user && cfg_find(graph, user) && cfg_contains(loop, cfg_find(graph, user)))
            map_put(ir->memory, &sinkable, each, each);
    }
    if (sinkable.count < ir->cpu->vector_registers)
        return;
    CFG_EACH_IN_LOOP (block, graph, loop) {
        IR_EACH_INSTRUCTION (user, block->llvm) {
            for (unsigned i = 0; i < ir_input_count(user); i++) {
                LLVMValueRef value = map_get(&sinkable, LLVMGetOperand(user, i));
                if (value && LLVMGetInstructionParent(value) == before)
                    sink(value, user);
            }
        }
    }
}

// Whether nothing runs between the header's dominator and the loop, and the former has many loads.
static bool follows_many_loads(const ir_unit *ir, const cfg_loop *loop)
{
    const cfg_block *before = loop->header->dominator;
    VECTOR_EACH (from, &loop->header->predecessors)
        if (*from != before && !cfg_contains(loop, *from))
            return false;
    unsigned loads = 0;
    IR_EACH_INSTRUCTION (each, before->llvm)
        loads += LLVMIsALoadInst(each) != NULL;
    return loads >= ir->cpu->vector_registers;
}

void hoisted_loads_sink(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        const cfg *graph = LLVMIsDeclaration(function) ? NULL : cfg_as_it_is(ir->memory, function);
        if (!graph)
            continue;
        for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
            if (cfg_is_header(block) && follows_many_loads(ir, block->loop))
                sink_into(ir, graph, block->loop);
    }
}
