#include "compiler/loops/outline.h"

#include "compiler/loops/copy.h"

enum {
    MAX_REPEATED_DEPTH = 6
};

typedef struct collector {
    arena *memory;
    map seen;
    ir_values inputs, repeated; // the latter in the order of their definitions
} collector;

static bool is_index_arithmetic(LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMOr:
        return true;
    default:
        return false;
    }
}

// Index arithmetic from before the loop is repeated, to `depth`, so that the copy still shows how
// its addresses are related.
static void collect(collector *found, LLVMValueRef value, unsigned depth)
{
    if ((!LLVMIsAInstruction(value) && !LLVMIsAArgument(value)) || map_get(&found->seen, value))
        return;
    map_put(found->memory, &found->seen, value, value);
    if (!depth || !is_index_arithmetic(value)) {
        VECTOR_PUSH(found->memory, &found->inputs, value);
        return;
    }
    for (unsigned i = 0; i < ir_input_count(value); i++)
        collect(found, LLVMGetOperand(value, i), depth - 1);
    VECTOR_PUSH(found->memory, &found->repeated, value);
}

static void collect_operands(collector *found, const loop_control *control, LLVMValueRef user,
                             unsigned depth)
{
    for (unsigned i = 0; i < ir_input_count(user); i++)
        if (!control_defines(control, LLVMGetOperand(user, i)))
            collect(found, LLVMGetOperand(user, i), depth);
}

static collector collect_all(arena *memory, const loop_control *control, unsigned depth)
{
    collector found = {.memory = memory};
    VECTOR_EACH (block, &control->blocks)
        IR_EACH_INSTRUCTION (instruction, (*block)->llvm)
            collect_operands(&found, control, instruction, depth);
    IR_EACH_PHI (phi, control_exit(control))
        collect_operands(&found, control, phi, depth);
    return found;
}

ir_values outline_inputs(arena *memory, const loop_control *control)
{
    return collect_all(memory, control, 0).inputs;
}

static LLVMValueRef begin_function(ir_unit *ir, const outline *copy)
{
    VECTOR(LLVMTypeRef) types = {0};
    VECTOR_EACH (input, &copy->inputs)
        VECTOR_PUSH(ir->memory, &types, LLVMTypeOf(*input));
    IR_EACH_PHI (phi, copy->exit)
        VECTOR_PUSH(ir->memory, &types, ir->pointer);
    return ir_begin_function(ir, "weft.loop", ir->i1, types.items, types.count);
}

static void copy_loop(copier *copy)
{
    ir_unit *ir = copy->ir;
    const loop_control *control = copy->control;
    LLVMBasicBlockRef header = control->loop->header->llvm;
    map variables = {0};
    IR_EACH_PHI (phi, header) {
        map_put(ir->memory, &variables, phi, ir_variable(ir, LLVMTypeOf(phi)));
        ir_write(ir, map_get(&variables, phi), copy_value(copy, control_first(control, phi)));
    }
    ir_loop loop = ir_repeat(ir);
    IR_EACH_PHI (phi, header)
        copy_define(copy, phi, ir_read(ir, map_get(&variables, phi)));
    copy_iteration(copy);
    IR_EACH_PHI (phi, header)
        ir_write(ir, map_get(&variables, phi), copy_value(copy, control_next(control, phi)));
    bool repeats_if_true = control->latch->successors.items[0] == control->loop->header;
    LLVMBuildCondBr(ir->builder, copy_value(copy, ir_condition(control->latch->llvm)),
                    repeats_if_true ? loop.top : loop.after,
                    repeats_if_true ? loop.after : loop.top);
    LLVMPositionBuilderAtEnd(ir->builder, loop.after);
}

outline outline_loop(ir_unit *ir, const loop_control *original)
{
    collector found = collect_all(ir->memory, original, MAX_REPEATED_DEPTH);
    outline result = {.inputs = found.inputs,
                      .entrance = LLVMGetBasicBlockTerminator(original->preheader->llvm),
                      .exit = control_exit(original)};
    result.function = begin_function(ir, &result);

    copier copy = {.ir = ir, .control = original};
    unsigned parameter = 0;
    VECTOR_EACH (input, &found.inputs)
        copy_define(&copy, *input, LLVMGetParam(result.function, parameter++));
    VECTOR_EACH (instruction, &found.repeated)
        copy_define(&copy, *instruction, copy_instruction(&copy, *instruction));
    copy_loop(&copy);
    IR_EACH_PHI (phi, result.exit)
        LLVMBuildStore(ir->builder, copy_value(&copy, LLVMGetIncomingValue(phi, 0)),
                       LLVMGetParam(result.function, parameter++));
    LLVMBuildRet(ir->builder, ir_integer(ir->i1, 1));

    ir_verify(result.function);
    ir_run_passes(ir, result.function, "mem2reg,scalarizer<load-store>,early-cse,bdce,adce");
    const cfg *graph = cfg_build(ir, result.function);
    for (unsigned i = 0; i < graph->count && !result.control; i++)
        if (cfg_is_header(&graph->blocks[i]) && graph->blocks[i].loop->depth == 1)
            result.control = control_analyse(ir->memory, graph, graph->blocks[i].loop);
    return result;
}

LLVMValueRef outline_parameter(const outline *copy, LLVMValueRef original)
{
    for (unsigned i = 0; i < copy->inputs.count; i++)
        if (copy->inputs.items[i] == original)
            return LLVMGetParam(copy->function, i);
    return NULL;
}

void outline_substitute(ir_unit *ir, const outline *copy)
{
    ir_values arguments = {0};
    VECTOR_EACH (input, &copy->inputs)
        VECTOR_PUSH(ir->memory, &arguments, *input);

    LLVMValueRef first = LLVMGetFirstInstruction(copy->exit);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMBasicBlockRef after = ir_open_gap(ir, first);
    LLVMValueRef onwards = LLVMBuildBr(ir->builder, after);
    IR_EACH_PHI (phi, copy->exit) {
        LLVMValueRef variable = ir_variable(ir, LLVMTypeOf(phi));
        VECTOR_PUSH(ir->memory, &arguments, variable);
        LLVMPositionBuilderBefore(ir->builder, first);
        LLVMReplaceAllUsesWith(phi, ir_read(ir, variable));
        LLVMPositionBuilderBefore(ir->builder, onwards);
        ir_write(ir, variable, phi);
    }

    LLVMBasicBlockRef original = ir_open_gap(ir, copy->entrance);
    LLVMBuildCondBr(ir->builder, ir_call(ir, copy->function, arguments.items), after, original);
    ir_demand_inlining(ir, copy->function);
}
