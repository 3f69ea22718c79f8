// Copies a region's blocks into a function of its own, which loads what the region needs, and at
// each exit stores what the next one needs.
#include "compiler/group/regions.h"

#include <llvm-c/DebugInfo.h>

typedef struct extractor {
    partition *split;
    ir_unit *ir;
    region *part;
    map blocks; // original -> copy
    map values; // original -> copy
    // A value that is live at the start and is defined again, by way of a loop through a barrier,
    // has a variable instead of a copy.
    map variables;
} extractor;

static LLVMValueRef parameter(const extractor *out, item_parameter which)
{
    return LLVMGetParam(out->part->function, which);
}

static LLVMValueRef current_value(extractor *out, LLVMValueRef original)
{
    LLVMValueRef variable = map_get(&out->variables, original);
    if (variable)
        return ir_read(out->ir, variable);
    LLVMValueRef copy = map_get(&out->values, original);
    return copy ? copy : original;
}

static void define(extractor *out, LLVMValueRef original, LLVMValueRef copy)
{
    LLVMValueRef variable = map_get(&out->variables, original);
    if (variable)
        ir_write(out->ir, variable, copy);
    else
        map_put(out->ir->memory, &out->values, original, copy);
}

static void copy_instruction(extractor *out, LLVMValueRef instruction)
{
    unsigned count = ir_input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(out->ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = current_value(out, LLVMGetOperand(instruction, i));
    define(out, instruction, ir_copy(out->ir, instruction, inputs));
}

static LLVMValueRef slot_address(extractor *out, uint64_t offset, LLVMTypeRef type)
{
    ir_unit *ir = out->ir;
    LLVMValueRef slot = LLVMBuildZExt(ir->builder, parameter(out, ITEM_SLOT), ir->i64, "");
    return LLVMBuildInBoundsGEP2(
        ir->builder, type, item_area(out->split->work, out->part->function, offset), &slot, 1, "");
}

static void mark_as_saved(const extractor *out, LLVMValueRef access, uint64_t offset)
{
    LLVMValueRef place = ir_integer(out->ir->i64, (int64_t)offset);
    alias_mark(out->ir, &out->split->work->scopes, access, ALIAS_SAVED_VALUES);
    ir_set_metadata(out->ir, access, ALIAS_ARRAY_TAG,
                    LLVMMDNodeInContext(out->ir->context, &place, 1));
}

static LLVMValueRef load_slot(extractor *out, uint64_t offset, LLVMTypeRef type)
{
    ir_unit *ir = out->ir;
    LLVMTypeRef stored = type == ir->i1 ? ir->i8 : type;
    LLVMValueRef load = LLVMBuildLoad2(ir->builder, stored, slot_address(out, offset, stored), "");
    mark_as_saved(out, load, offset);
    return type == ir->i1 ? LLVMBuildIsNotNull(ir->builder, load, "") : load;
}

static void store_slot(extractor *out, uint64_t offset, LLVMValueRef value)
{
    ir_unit *ir = out->ir;
    if (LLVMTypeOf(value) == ir->i1)
        value = LLVMBuildZExt(ir->builder, value, ir->i8, "");
    LLVMValueRef store =
        LLVMBuildStore(ir->builder, value, slot_address(out, offset, LLVMTypeOf(value)));
    mark_as_saved(out, store, offset);
}

static void store_state(extractor *out, uint64_t offset, LLVMValueRef value)
{
    ir_unit *ir = out->ir;
    LLVMValueRef pointer =
        ir_byte_offset(ir, parameter(out, ITEM_STATE), ir_integer(ir->i64, (int64_t)offset));
    LLVMSetAlignment(LLVMBuildStore(ir->builder, value, pointer), 1);
}

static bool is_defined_again(const extractor *out, LLVMValueRef value)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(value);
    return block != out->part->start->llvm && map_get(&out->blocks, block);
}

static void begin_function(extractor *out)
{
    ir_unit *ir = out->ir;
    region *part = out->part;
    LLVMTypeRef *types = ARENA_NEW(ir->memory, LLVMTypeRef, part->live.count);
    VECTOR_EACH (live, &part->live) {
        if ((*live)->uniform && !(*live)->recomputed) {
            types[part->inputs.count] = LLVMTypeOf((*live)->value);
            VECTOR_PUSH(ir->memory, &part->inputs, *live);
        }
    }
    part->function =
        item_begin_function(out->split->work, "weft.region", types, part->inputs.count);
    for (unsigned p = 0; p < ITEM_PARAMETER_COUNT; p++)
        define(out, LLVMGetParam(out->split->work->function, p), parameter(out, p));
    VECTOR_EACH (block, &part->blocks)
        map_put(ir->memory, &out->blocks, (*block)->llvm, ir_add_block(ir, ""));
}

static void leave_if_dropped_out(extractor *out)
{
    ir_unit *ir = out->ir;
    LLVMBasicBlockRef gone = ir_add_block(ir, "gone"), present = ir_add_block(ir, "present");
    LLVMBuildCondBr(ir->builder, load_slot(out, out->split->dropout_offset, ir->i1), gone, present);
    LLVMPositionBuilderAtEnd(ir->builder, gone);
    LLVMBuildRetVoid(ir->builder);
    LLVMPositionBuilderAtEnd(ir->builder, present);
}

static const shapes *shapes_along_rows(partition *split)
{
    if (!split->along_rows)
        split->along_rows = shapes_along_first_dimension(split->work->ir, split->graph);
    return split->along_rows;
}

// An index or a pointer that a loop advances between barriers usually keeps its stride.
static LLVMValueRef load_carried(extractor *out, const carried *live)
{
    LLVMTypeRef type = LLVMTypeOf(live->value);
    LLVMValueRef load = load_slot(out, regions_storage(live)->offset, type);
    if (LLVMIsALoadInst(load) && !item_knows(out->split->work, VARIANT_QUICK) &&
        (ir_is_kind(type, LLVMIntegerTypeKind) || ir_is_kind(type, LLVMPointerTypeKind)))
        shape_hint_load(out->ir, load, shape_of(shapes_along_rows(out->split), live->value));
    return load;
}

static void restore_live_values(extractor *out)
{
    unsigned next_input = ITEM_PARAMETER_COUNT;
    VECTOR_EACH (entry, &out->part->live) {
        const carried *live = *entry;
        LLVMTypeRef type = LLVMTypeOf(live->value);
        if (is_defined_again(out, live->value))
            map_put(out->ir->memory, &out->variables, live->value, ir_variable(out->ir, type));
        if (live->recomputed)
            copy_instruction(out, live->value);
        else if (live->uniform)
            define(out, live->value, LLVMGetParam(out->part->function, next_input++));
        else
            define(out, live->value, load_carried(out, live));
    }
}

static bool is_already_stored(const extractor *out, LLVMValueRef source, const carried *live)
{
    const carried *origin = map_get(&out->split->carried, source);
    if (!origin || origin->recomputed || regions_storage(origin) != regions_storage(live))
        return false;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(source);
    return !map_get(&out->blocks, block) ||
           (block == out->part->start->llvm && LLVMIsAPHINode(source));
}

static void leave_for(extractor *out, const cfg_block *from, const region *next)
{
    VECTOR_EACH (entry, &next->live) {
        const carried *live = *entry;
        bool arrives = LLVMIsAPHINode(live->value) &&
                       LLVMGetInstructionParent(live->value) == next->start->llvm;
        LLVMValueRef source = arrives ? ir_incoming(live->value, from->llvm) : live->value;
        if (live->recomputed || is_already_stored(out, source, live))
            continue;
        if (live->uniform)
            store_state(out, regions_storage(live)->offset, current_value(out, source));
        else
            store_slot(out, regions_storage(live)->offset, current_value(out, source));
    }
    if (out->part->exits.count > 1)
        store_state(out, REGION_NEXT_OFFSET, ir_integer(out->ir->i32, next->number));
    LLVMBuildRetVoid(out->ir->builder);
}

// Returns the block that stands for an edge's target.
static LLVMBasicBlockRef follow_edge(extractor *out, const cfg_block *from, const cfg_block *to)
{
    const region *next = out->split->starting_at[to->index];
    if (!next)
        return map_get(&out->blocks, to->llvm);
    LLVMBasicBlockRef here = LLVMGetInsertBlock(out->ir->builder),
                      exit = ir_add_block(out->ir, "exit");
    LLVMPositionBuilderAtEnd(out->ir->builder, exit);
    leave_for(out, from, next);
    LLVMPositionBuilderAtEnd(out->ir->builder, here);
    return exit;
}

static void copy_terminator(extractor *out, const cfg_block *block)
{
    ir_unit *ir = out->ir;
    if (!block->successors.count) {
        if (out->part->exits.count > 1)
            store_slot(out, out->split->dropout_offset, ir_integer(ir->i1, 1));
        LLVMBuildRetVoid(ir->builder);
        return;
    }
    LLVMBasicBlockRef first = follow_edge(out, block, block->successors.items[0]);
    if (block->successors.count == 1) {
        LLVMBuildBr(ir->builder, first);
        return;
    }
    LLVMBasicBlockRef second = follow_edge(out, block, block->successors.items[1]);
    LLVMValueRef branch =
        LLVMBuildCondBr(ir->builder, current_value(out, ir_condition(block->llvm)), first, second);
    LLVMValueRef original = LLVMGetBasicBlockTerminator(block->llvm);
    ir_set_metadata(ir, branch, "prof", ir_metadata(ir, original, "prof"));
    LLVMInstructionSetDebugLoc(branch, LLVMInstructionGetDebugLoc(original));
}

static void copy_block(extractor *out, const cfg_block *block, map *phis)
{
    ir_unit *ir = out->ir;
    LLVMPositionBuilderAtEnd(ir->builder, map_get(&out->blocks, block->llvm));
    if (block != out->part->start) {
        IR_EACH_PHI (phi, block->llvm)
            map_put(ir->memory, phis, phi, LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), ""));
        IR_EACH_PHI (phi, block->llvm)
            define(out, phi, map_get(phis, phi));
    }
    IR_EACH_INSTRUCTION (instruction, block->llvm)
        if (!LLVMIsAPHINode(instruction) && !LLVMIsATerminatorInst(instruction))
            copy_instruction(out, instruction);
    copy_terminator(out, block);
}

static void fill_phis(extractor *out, const cfg_block *block, const map *phis)
{
    VECTOR_EACH (from, &block->predecessors) {
        LLVMBasicBlockRef source = map_get(&out->blocks, (*from)->llvm);
        if (!source)
            continue;
        LLVMPositionBuilderBefore(out->ir->builder, LLVMGetBasicBlockTerminator(source));
        IR_EACH_PHI (phi, block->llvm) {
            LLVMValueRef value = current_value(out, ir_incoming(phi, (*from)->llvm));
            LLVMAddIncoming(map_get(phis, phi), &value, &source, 1);
        }
    }
}

void regions_extract(partition *split, region *part)
{
    extractor out = {.split = split, .ir = split->work->ir, .part = part};
    begin_function(&out);
    if (split->has_dropouts && part->number != 0)
        leave_if_dropped_out(&out);
    restore_live_values(&out);
    LLVMBuildBr(out.ir->builder, map_get(&out.blocks, part->start->llvm));

    map phis = {0};
    VECTOR_EACH (block, &part->blocks)
        copy_block(&out, *block, &phis);
    VECTOR_EACH (block, &part->blocks)
        if (*block != part->start)
            fill_phis(&out, *block, &phis);
    ir_verify(part->function);
    ir_run_passes(out.ir, part->function, "mem2reg,early-cse,simplifycfg,dce");
}
