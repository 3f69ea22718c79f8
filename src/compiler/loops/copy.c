#include "compiler/loops/copy.h"

#include <assert.h>

typedef struct flow_copier {
    copier *copy;
    LLVMBasicBlockRef *blocks; // by index; NULL until an edge leads there
    map phi_variables;
} flow_copier;

void copy_define(copier *copy, LLVMValueRef original, LLVMValueRef value)
{
    map_put(copy->ir->memory, &copy->values, original, value);
    LLVMValueRef variable = map_get(&copy->watched, original);
    if (variable)
        ir_write(copy->ir, variable, value);
}

LLVMValueRef copy_value(copier *copy, LLVMValueRef original)
{
    LLVMValueRef value = map_get(&copy->values, original);
    if (value)
        return value;
    return copy->import ? copy->import(copy, original) : original;
}

LLVMValueRef copy_instruction(copier *copy, LLVMValueRef instruction)
{
    LLVMValueRef variable = map_get(&copy->promoted, instruction);
    if (variable && LLVMIsALoadInst(instruction))
        return ir_read(copy->ir, variable);
    if (variable)
        return LLVMBuildStore(copy->ir->builder, copy_value(copy, LLVMGetOperand(instruction, 0)),
                              variable);
    unsigned count = ir_input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(copy->ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = copy_value(copy, LLVMGetOperand(instruction, i));
    return ir_copy(copy->ir, instruction, inputs);
}

static bool is_kept(const copier *copy, LLVMValueRef instruction)
{
    return !copy->part || map_get(&copy->part->kept, instruction);
}

static LLVMValueRef phi_variable(flow_copier *flow, LLVMValueRef phi)
{
    ir_unit *ir = flow->copy->ir;
    if (!map_get(&flow->phi_variables, phi))
        map_put(ir->memory, &flow->phi_variables, phi, ir_variable(ir, LLVMTypeOf(phi)));
    return map_get(&flow->phi_variables, phi);
}

// A slice that keeps a phi keeps the edges into it, so a jump past other blocks meets none.
static LLVMBasicBlockRef follow_edge(flow_copier *flow, const cfg_block *from, const cfg_block *to)
{
    copier *copy = flow->copy;
    assert(to);
    IR_EACH_PHI (phi, to->llvm)
        if (is_kept(copy, phi))
            ir_write(copy->ir, phi_variable(flow, phi),
                     copy_value(copy, ir_incoming(phi, from->llvm)));
    if (!flow->blocks[to->index])
        flow->blocks[to->index] = ir_add_block(copy->ir, "");
    return flow->blocks[to->index];
}

static void copy_branch(flow_copier *flow, const cfg_block *block)
{
    copier *copy = flow->copy;
    ir_unit *ir = copy->ir;
    const cfg_block *jump = copy->part ? copy->part->jumps[block->index] : NULL;
    for (unsigned side = 0; side < block->successors.count; side++)
        if (!cfg_contains(copy->control->loop, block->successors.items[side]))
            jump = block->successors.items[1 - side];
    if (jump || block->successors.count == 1) {
        LLVMBuildBr(ir->builder,
                    follow_edge(flow, block, jump ? jump : block->successors.items[0]));
        return;
    }
    LLVMBasicBlockRef yes = follow_edge(flow, block, block->successors.items[0]);
    LLVMBasicBlockRef no = follow_edge(flow, block, block->successors.items[1]);
    LLVMValueRef branch =
        LLVMBuildCondBr(ir->builder, copy_value(copy, ir_condition(block->llvm)), yes, no);
    ir_set_metadata(ir, branch, "prof",
                    ir_metadata(ir, LLVMGetBasicBlockTerminator(block->llvm), "prof"));
}

static void copy_block(flow_copier *flow, const cfg_block *block)
{
    copier *copy = flow->copy;
    ir_unit *ir = copy->ir;
    LLVMPositionBuilderAtEnd(ir->builder, flow->blocks[block->index]);
    LLVMValueRef entered = map_get(&copy->watched, block);
    if (entered)
        ir_write(ir, entered, LLVMConstAllOnes(LLVMGetAllocatedType(entered)));
    IR_EACH_INSTRUCTION (instruction, block->llvm) {
        if (!is_kept(copy, instruction) || LLVMIsATerminatorInst(instruction) ||
            control_is_carried(copy->control, instruction))
            continue;
        copy_define(copy, instruction,
                    LLVMIsAPHINode(instruction) ? ir_read(ir, phi_variable(flow, instruction))
                                                : copy_instruction(copy, instruction));
    }
    if (block != copy->control->latch)
        copy_branch(flow, block);
}

void copy_iteration(copier *copy)
{
    const loop_control *control = copy->control;
    flow_copier flow = {
        copy, .blocks = ARENA_NEW(copy->ir->memory, LLVMBasicBlockRef, control->graph->count)};
    flow.blocks[control->loop->header->index] = LLVMGetInsertBlock(copy->ir->builder);
    VECTOR_EACH (block, &control->blocks)
        if (flow.blocks[(*block)->index])
            copy_block(&flow, *block);
    LLVMPositionBuilderAtEnd(copy->ir->builder, flow.blocks[control->latch->index]);
}
