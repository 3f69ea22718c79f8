#include "compiler/loops/outline.h"

#include "compiler/loops/copy.h"

#include <assert.h>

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
    if (control->ends_at_latch)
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
    IR_EACH_PHI (phi, copy->receiver)
        VECTOR_PUSH(ir->memory, &types, ir->pointer);
    return ir_begin_function(ir, "weft.loop", ir->i1, types.items, types.count);
}

// Builds the test of whether the copy goes round again.
static LLVMValueRef goes_on(ir_unit *ir, LLVMValueRef counter, LLVMValueRef repeats)
{
    LLVMValueRef done =
        LLVMBuildNUWAdd(ir->builder, ir_read(ir, counter), ir_integer(LLVMTypeOf(repeats), 1), "");
    ir_write(ir, counter, done);
    return LLVMBuildICmp(ir->builder, LLVMIntULT, done, repeats, "");
}

static void copy_loop(copier *copy, LLVMValueRef repeats)
{
    ir_unit *ir = copy->ir;
    const loop_control *control = copy->control;
    LLVMBasicBlockRef header = control->loop->header->llvm;
    map variables = {0};
    IR_EACH_PHI (phi, header) {
        map_put(ir->memory, &variables, phi, ir_variable(ir, LLVMTypeOf(phi)));
        ir_write(ir, map_get(&variables, phi), copy_value(copy, control_first(control, phi)));
    }
    LLVMValueRef counter = repeats ? ir_variable(ir, LLVMTypeOf(repeats)) : NULL;
    if (repeats)
        ir_write(ir, counter, ir_integer(LLVMTypeOf(repeats), 0));
    ir_loop loop = ir_repeat(ir);
    IR_EACH_PHI (phi, header)
        copy_define(copy, phi, ir_read(ir, map_get(&variables, phi)));
    copy_iteration(copy);
    IR_EACH_PHI (phi, header)
        ir_write(ir, map_get(&variables, phi), copy_value(copy, control_next(control, phi)));
    bool if_true = repeats || control->latch->successors.items[0] == control->loop->header;
    LLVMValueRef test = repeats ? goes_on(ir, counter, copy_value(copy, repeats))
                                : copy_value(copy, ir_condition(control->latch->llvm));
    LLVMBuildCondBr(ir->builder, test, if_true ? loop.top : loop.after,
                    if_true ? loop.after : loop.top);
    LLVMPositionBuilderAtEnd(ir->builder, loop.after);
}

static LLVMValueRef first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

static bool is_extension_of(LLVMOpcode extension, LLVMValueRef wide, LLVMValueRef narrow)
{
    int64_t a, b;
    if (ir_is_integer(wide, &a) && ir_is_integer(narrow, &b))
        return a == b && b >= 0;
    return ir_opcode(wide) == extension && LLVMGetOperand(wide, 0) == narrow;
}

// Where an `int` counts up to a `size_t`, rotating the loop gave its extension a phi of its own,
// which looks like a recurrence.
static void drop_extended_counters(ir_unit *ir, const loop_control *control)
{
    LLVMBasicBlockRef header = control->loop->header->llvm;
    IR_EACH_PHI (wide, header) {
        LLVMValueRef next = control_next(control, wide);
        LLVMOpcode extension = ir_opcode(next);
        if (extension != LLVMSExt && extension != LLVMZExt)
            continue;
        IR_EACH_PHI (narrow, header) {
            if (!is_extension_of(extension, next, control_next(control, narrow)) ||
                !is_extension_of(extension, control_first(control, wide),
                                 control_first(control, narrow)))
                continue;
            LLVMPositionBuilderBefore(ir->builder, first_after_phis(header));
            ir_replace(wide, LLVMBuildCast(ir->builder, extension, narrow, LLVMTypeOf(wide), ""));
            break;
        }
    }
}

outline outline_loop(ir_unit *ir, const loop_control *original, LLVMValueRef repeats)
{
    assert(original->ends_at_latch == !repeats);
    collector found = collect_all(ir->memory, original, MAX_REPEATED_DEPTH);
    if (repeats)
        collect(&found, repeats, 0);
    outline result = {.inputs = found.inputs,
                      .entrance = LLVMGetBasicBlockTerminator(original->preheader->llvm),
                      .repeats = repeats,
                      .receiver = repeats ? original->loop->header->llvm : control_exit(original)};
    result.function = begin_function(ir, &result);

    copier copy = {.ir = ir, .control = original};
    unsigned parameter = 0;
    VECTOR_EACH (input, &found.inputs)
        copy_define(&copy, *input, LLVMGetParam(result.function, parameter++));
    VECTOR_EACH (instruction, &found.repeated)
        copy_define(&copy, *instruction, copy_instruction(&copy, *instruction));
    copy_loop(&copy, repeats);
    IR_EACH_PHI (phi, result.receiver)
        LLVMBuildStore(ir->builder, copy_value(&copy, ir_incoming(phi, original->latch->llvm)),
                       LLVMGetParam(result.function, parameter++));
    LLVMBuildRet(ir->builder, ir_integer(ir->i1, 1));

    ir_verify(result.function);
    ir_run_passes(ir, result.function, "mem2reg,scalarizer<load-store>,early-cse,bdce,adce");
    const cfg *graph = cfg_build(ir, result.function);
    for (unsigned i = 0; i < graph->count && !result.control; i++)
        if (cfg_is_header(&graph->blocks[i]) && graph->blocks[i].loop->depth == 1)
            result.control = control_analyse(ir->memory, graph, graph->blocks[i].loop);
    if (result.control)
        drop_extended_counters(ir, result.control);
    return result;
}

LLVMValueRef outline_parameter(const outline *copy, LLVMValueRef original)
{
    for (unsigned i = 0; i < copy->inputs.count; i++)
        if (copy->inputs.items[i] == original)
            return LLVMGetParam(copy->function, i);
    return NULL;
}

static void run_before_original(ir_unit *ir, const outline *copy, ir_values arguments)
{
    LLVMBasicBlockRef preheader = ir_open_gap(ir, copy->entrance);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(ir->builder);
    IR_EACH_PHI (phi, copy->receiver) {
        LLVMValueRef variable = ir_variable(ir, LLVMTypeOf(phi));
        VECTOR_PUSH(ir->memory, &arguments, variable);
        LLVMPositionBuilderAtEnd(ir->builder, before);
        ir_write(ir, variable, ir_incoming(phi, preheader));
        LLVMPositionBuilderBefore(ir->builder, copy->entrance);
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 1) == preheader, ir_read(ir, variable));
    }
    LLVMPositionBuilderAtEnd(ir->builder, before);
    ir_choice choice = ir_if(ir, LLVMBuildIsNotNull(ir->builder, copy->repeats, ""));
    ir_call(ir, copy->function, arguments.items);
    ir_end_if(ir, choice);
    LLVMBuildBr(ir->builder, preheader);
}

static void run_instead_of_original(ir_unit *ir, const outline *copy, ir_values arguments)
{
    LLVMValueRef first = first_after_phis(copy->receiver);
    LLVMBasicBlockRef after = ir_open_gap(ir, first);
    LLVMValueRef onwards = LLVMBuildBr(ir->builder, after);
    IR_EACH_PHI (phi, copy->receiver) {
        LLVMValueRef variable = ir_variable(ir, LLVMTypeOf(phi));
        VECTOR_PUSH(ir->memory, &arguments, variable);
        LLVMPositionBuilderBefore(ir->builder, first);
        LLVMReplaceAllUsesWith(phi, ir_read(ir, variable));
        LLVMPositionBuilderBefore(ir->builder, onwards);
        ir_write(ir, variable, phi);
    }

    LLVMBasicBlockRef original = ir_open_gap(ir, copy->entrance);
    LLVMBuildCondBr(ir->builder, ir_call(ir, copy->function, arguments.items), after, original);
}

void outline_substitute(ir_unit *ir, const outline *copy)
{
    ir_values arguments = {0};
    VECTOR_EACH (input, &copy->inputs)
        VECTOR_PUSH(ir->memory, &arguments, *input);
    if (copy->repeats)
        run_before_original(ir, copy, arguments);
    else
        run_instead_of_original(ir, copy, arguments);
}
