#include "compiler/lower/sub_groups.h"

#include "weft/launch.h"

#include <stddef.h>

static void replace_calls(const ir_unit *ir, const char *name, LLVMValueRef value)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    if (function)
        IR_EACH_USE (use, function)
            ir_replace(LLVMGetUser(use), value);
}

static void fold_width(const ir_unit *ir, unsigned size)
{
    replace_calls(ir, "__weft_sub_group_width", ir_integer(ir->i32, size));
}

// Ids

// The parameters are small enough that no sum or product of them wraps.
static LLVMValueRef exact(ir_unit *ir, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef result = LLVMBuildBinOp(ir->builder, opcode, a, b, "");
    if (LLVMIsAInstruction(result)) {
        LLVMSetNUW(result, true);
        LLVMSetNSW(result, LLVMTypeOf(result) == ir->i32);
    }
    return result;
}

static LLVMValueRef local_size(const item *work, unsigned dimension)
{
    uint32_t known = work->facts->local_size[dimension];
    return known ? ir_integer(work->ir->i32, known)
                 : LLVMGetParam(work->function, ITEM_LOCAL_SIZE + dimension);
}

// Where no sub-group spans two rows, only its first item's ids need dividing out.
static void build_local_ids(const item *work, LLVMValueRef ids[3])
{
    ir_unit *ir = work->ir;
    const uint32_t *known = work->facts->local_size;
    unsigned width = work->kernel->sub_group_size;
    bool is_one_row = known[1] == 1 && known[2] == 1;
    bool stays_in_row = is_one_row || (known[0] && known[0] % width == 0);

    LLVMValueRef lane = LLVMGetParam(work->function, ITEM_LANE);
    LLVMValueRef rest = exact(ir, LLVMMul, LLVMGetParam(work->function, ITEM_SUB_GROUP_ID),
                              ir_integer(ir->i32, width));
    if (!stays_in_row)
        rest = exact(ir, LLVMAdd, rest, lane);
    for (unsigned d = 0; d < 3; d++) {
        bool is_last = d == 2 || (known[2] == 1 && (d == 1 || is_one_row));
        ids[d] = is_last ? rest : LLVMBuildURem(ir->builder, rest, local_size(work, d), "");
        rest = is_last ? ir_integer(ir->i32, 0)
                       : LLVMBuildUDiv(ir->builder, rest, local_size(work, d), "");
    }
    if (stays_in_row)
        ids[0] = exact(ir, LLVMAdd, ids[0], lane);
}

static LLVMValueRef global_id(const item *work, unsigned dimension, LLVMValueRef local_id)
{
    ir_unit *ir = work->ir;
    LLVMValueRef group = LLVMGetParam(work->function, ITEM_GROUP_ID + dimension);
    LLVMTypeRef type = LLVMTypeOf(group);
    LLVMValueRef size = LLVMBuildTruncOrBitCast(
        ir->builder, item_launch_field(work, offsetof(weft_launch, local_size), dimension), type,
        "");
    LLVMValueRef offset = LLVMBuildTruncOrBitCast(
        ir->builder, item_launch_field(work, offsetof(weft_launch, global_offset), dimension), type,
        "");
    LLVMValueRef first = exact(ir, LLVMAdd, exact(ir, LLVMMul, group, size), offset);
    return exact(ir, LLVMAdd, first, LLVMBuildZExtOrBitCast(ir->builder, local_id, type, ""));
}

LLVMValueRef sub_groups_item_id(const item *work, item_parameter first, unsigned dimension)
{
    LLVMValueRef local[3];
    build_local_ids(work, local);
    LLVMValueRef id = local[dimension];
    if (first == ITEM_GLOBAL_ID)
        id = global_id(work, dimension, id);
    return LLVMBuildZExtOrBitCast(work->ir->builder, id, work->ir->i64, "");
}

// An exchange of values must stay where it is, but loads and stores may pass it.
static void describe_effects(const ir_unit *ir, LLVMValueRef collective)
{
    enum {
        ONLY_INACCESSIBLE_MEMORY = 3 << 2
    };
    LLVMAddAttributeAtIndex(collective, LLVMAttributeFunctionIndex,
                            ir_attribute(ir, "memory", ONLY_INACCESSIBLE_MEMORY));
    ir_add_attribute(ir, collective, LLVMAttributeFunctionIndex, "willreturn");
}

void lower_unused_sub_groups(item *work)
{
    if (!work->kernel->sub_group_size)
        return;
    IR_EACH_FUNCTION (function, work->ir->module)
        if (ir_is_used(function) && (ir_name_starts_with(function, COLLECTIVE) ||
                                     ir_name_starts_with(function, "__weft_sub_group_")))
            return;
    kernel_signature *plain = ARENA_NEW(work->ir->memory, kernel_signature, 1);
    *plain = *work->kernel;
    plain->sub_group_size = 0;
    work->kernel = plain;
}

void lower_sub_group_primitives(item *work)
{
    ir_unit *ir = work->ir;
    if (!work->kernel->sub_group_size)
        return;
    fold_width(ir, work->kernel->sub_group_size);
    replace_calls(ir, "__weft_sub_group_lane", LLVMGetParam(work->function, ITEM_LANE));
    replace_calls(ir, "__weft_sub_group_id", LLVMGetParam(work->function, ITEM_SUB_GROUP_ID));
    IR_EACH_FUNCTION (function, ir->module)
        if (ir_name_starts_with(function, COLLECTIVE) &&
            LLVMGetReturnType(LLVMGlobalGetValueType(function)) != ir->none)
            describe_effects(ir, function);
}

// Loops

static void call_import(ir_unit *ir, const char *name, LLVMValueRef argument)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    if (!function) {
        LLVMTypeRef type = LLVMTypeOf(argument);
        function = LLVMAddFunction(ir->module, name, LLVMFunctionType(ir->none, &type, 1, false));
        ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "convergent");
        ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "nounwind");
    }
    ir_call(ir, function, &argument);
}

static void end_iterations(ir_unit *ir, const cfg_loop *loop)
{
    VECTOR_EACH (latch, &loop->header->predecessors) {
        if (!cfg_contains(loop, *latch))
            continue;
        LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator((*latch)->llvm));
        LLVMValueRef repeats = ir_condition((*latch)->llvm);
        if (!repeats)
            repeats = ir_integer(ir->i1, 1);
        else if ((*latch)->successors.items[0] != loop->header)
            repeats = LLVMBuildNot(ir->builder, repeats, "");
        call_import(ir, COLLECTIVE_REPEAT, repeats);
    }
}

// Ends the iterations of every loop around a `wanted` instruction. False if there is no such loop.
static bool mark_loops(const cfg *graph, ir_unit *ir, bool (*wanted)(LLVMValueRef))
{
    bool *is_marked = ARENA_NEW(ir->memory, bool, graph->count), any = false;
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            for (const cfg_loop *loop = block->loop; loop && wanted(instruction);
                 loop = loop->parent)
                any = is_marked[loop->header->index] = true;
    for (unsigned i = 0; i < graph->count; i++)
        if (is_marked[i])
            end_iterations(ir, graph->blocks[i].loop);
    return any;
}

void lower_sub_group_waits(item *work)
{
    if (work->kernel->sub_group_size)
        work->has_barriers |= mark_loops(cfg_build(work->ir, work->function), work->ir, ir_polls);
}

static void mark_up_to_barriers(const cfg_block *block, bool *marks)
{
    VECTOR_EACH (to, &block->successors) {
        if (marks[(*to)->index] || ir_calls(LLVMGetFirstInstruction((*to)->llvm), ITEM_BARRIER))
            continue;
        marks[(*to)->index] = true;
        mark_up_to_barriers(*to, marks);
    }
}

const bool *sub_groups_find_blocks_after_waits(const ir_unit *ir, const cfg *graph)
{
    bool *marks = ARENA_NEW(ir->memory, bool, graph->count);
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        IR_EACH_INSTRUCTION (instruction, block->llvm)
            if (ir_calls(instruction, COLLECTIVE_REPEAT))
                mark_up_to_barriers(block, marks);
    return marks;
}

// Meetings

static bool needs_meeting(LLVMValueRef instruction)
{
    return ir_calls(instruction, COLLECTIVE) || ir_polls(instruction);
}

static void inline_with_callers(const ir_unit *ir, LLVMValueRef function, LLVMValueRef kernel,
                                map *seen)
{
    if (function == kernel || map_get(seen, function))
        return;
    map_put(ir->memory, seen, function, function);
    ir_demand_inlining(ir, function);
    IR_EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            inline_with_callers(ir, ir_function_of(LLVMGetUser(use)), kernel, seen);
}

// In the order of the blocks, but with all of a loop in the place of its header.
static void number_meetings(ir_unit *ir, const cfg *graph, const cfg_loop *level, unsigned *count)
{
    for (const cfg_block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (cfg_is_header(block) && block->loop->parent == level)
            number_meetings(ir, graph, block->loop, count);
        if (block->loop != level)
            continue;
        IR_EACH_INSTRUCTION (instruction, block->llvm) {
            if (!ir_calls(instruction, COLLECTIVE))
                continue;
            LLVMPositionBuilderBefore(ir->builder, instruction);
            call_import(ir, "__weft_meeting_place", ir_integer(ir->i32, ++*count));
        }
    }
}

void lower_sub_group_meetings(ir_unit *ir, LLVMValueRef kernel, unsigned size)
{
    if (!size)
        return;
    fold_width(ir, size);
    map seen = {0};
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (instruction, function)
            if (needs_meeting(instruction))
                inline_with_callers(ir, function, kernel, &seen);
    ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "optnone");
    ir_remove_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_run_passes(ir, NULL, "always-inline,globaldce");

    const cfg *graph = cfg_build(ir, kernel);
    mark_loops(graph, ir, needs_meeting);
    number_meetings(ir, graph, NULL, &(unsigned){0});
}
