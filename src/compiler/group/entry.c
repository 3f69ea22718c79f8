// The entry point: a loop over groups, and in it a block for each region that jumps to the next.
#include "base/numbers.h"
#include "compiler/group/group.h"
#include "compiler/group/stops.h"
#include "compiler/group/sub_groups.h"
#include "weft/launch.h"

#include <stddef.h>
#include <string.h>

enum {
    // The number of slots for a group is an odd multiple of this. The areas then stay aligned for
    // vectors, and the elements of an interleaved array do not all compete for one cache set.
    SLOT_MULTIPLE = 16,
    MAX_INLINE_REGIONS = 32,
};

typedef struct entry_builder {
    group_plan *plan;
    ir_unit *ir;
    LLVMValueRef arguments[ITEM_PARAMETER_COUNT]; // of the current group's first item
    LLVMValueRef digits[3];                       // variables: the group's ids, the fastest first
} entry_builder;

static unsigned lane_slots(const group_plan *plan)
{
    return plan_block_items(plan->regions[0].layout);
}

void group_scratch_needs(const group_plan *plan, uint64_t *fixed, uint64_t *per_item)
{
    const item *work = plan->split->work;
    *per_item = work->has_barriers ? work->slot_bytes * max_u64(work->bundle, 1) : 0;
    *fixed = work->slot_bytes * (work->has_barriers ? SLOT_MULTIPLE : lane_slots(plan));
}

static LLVMValueRef launch_field(const entry_builder *out, LLVMTypeRef type, size_t field,
                                 unsigned dimension)
{
    LLVMValueRef load = ir_load_field(out->ir, type, out->arguments[ITEM_LAUNCH],
                                      field + dimension * sizeof(uint64_t));
    ir_tag(out->ir, load, "invariant.load");
    return load;
}

// Turns something of each dimension into that of each digit, or the reverse.
static LLVMValueRef reorder(const entry_builder *out, const LLVMValueRef values[3], unsigned d)
{
    ir_unit *ir = out->ir;
    if (d == 2)
        return values[2];
    LLVMValueRef transposed = launch_field(out, ir->i32, offsetof(weft_launch, is_transposed), 0);
    return LLVMBuildSelect(ir->builder, LLVMBuildIsNull(ir->builder, transposed, ""), values[d],
                           values[1 - d], "");
}

static LLVMValueRef digit_base(const entry_builder *out, unsigned digit)
{
    LLVMValueRef counts[3];
    for (unsigned d = 0; d < 3; d++)
        counts[d] = launch_field(out, out->ir->i64, offsetof(weft_launch, group_count), d);
    return reorder(out, counts, digit);
}

static LLVMValueRef group_id(const entry_builder *out, unsigned dimension)
{
    LLVMValueRef digits[3];
    for (unsigned d = 0; d < 3; d++)
        digits[d] = ir_read(out->ir, out->digits[d]);
    return reorder(out, digits, dimension);
}

static void find_first_group(entry_builder *out, LLVMValueRef number)
{
    ir_unit *ir = out->ir;
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef count = digit_base(out, d);
        out->digits[d] = ir_variable(ir, ir->i64);
        ir_write(ir, out->digits[d],
                 d < 2 ? LLVMBuildURem(ir->builder, number, count, "") : number);
        number = LLVMBuildUDiv(ir->builder, number, count, "");
    }
}

// A bundle ends with the groups that are `left`, or with a row of the NDRange.
static LLVMValueRef count_groups_to_run(const entry_builder *out, LLVMValueRef left)
{
    ir_unit *ir = out->ir;
    LLVMValueRef one = ir_integer(ir->i64, 1);
    if (!out->plan->split->work->bundle)
        return one;
    LLVMValueRef most[3] = {ir_integer(ir->i64, out->plan->split->work->bundle), one, one};
    LLVMValueRef in_row =
        LLVMBuildSub(ir->builder, digit_base(out, 0), ir_read(ir, out->digits[0]), "");
    return ir_combine(ir, "llvm.umin", reorder(out, most, 0),
                      ir_combine(ir, "llvm.umin", left, in_row));
}

static void step_over_groups(entry_builder *out, LLVMValueRef count)
{
    ir_unit *ir = out->ir;
    LLVMValueRef carry = count;
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef id = LLVMBuildAdd(ir->builder, ir_read(ir, out->digits[d]), carry, "");
        LLVMValueRef wraps = LLVMBuildICmp(ir->builder, LLVMIntEQ, id, digit_base(out, d), "");
        ir_write(ir, out->digits[d],
                 LLVMBuildSelect(ir->builder, wraps, ir_integer(ir->i64, 0), id, ""));
        carry = LLVMBuildZExt(ir->builder, wraps, ir->i64, "");
    }
}

static void describe_dimension(entry_builder *out, unsigned d)
{
    ir_unit *ir = out->ir;
    LLVMBuilderRef builder = ir->builder;
    const item *work = out->plan->split->work;
    LLVMTypeRef id_type = item_knows(work, VARIANT_SMALL_IDS) ? ir->i32 : ir->i64;
    LLVMValueRef group = group_id(out, d);
    LLVMValueRef size = work->local_size[d]
                            ? ir_integer(ir->i64, work->local_size[d])
                            : launch_field(out, ir->i64, offsetof(weft_launch, local_size), d);
    LLVMValueRef start = LLVMBuildMul(builder, group, size, "");
    if (!work->local_size[d]) {
        LLVMValueRef total = launch_field(out, ir->i64, offsetof(weft_launch, global_size), d);
        size = ir_combine(ir, "llvm.umin", size, LLVMBuildSub(builder, total, start, ""));
    }
    if (!item_knows(work, VARIANT_NO_OFFSET))
        start =
            LLVMBuildAdd(builder, start,
                         launch_field(out, ir->i64, offsetof(weft_launch, global_offset), d), "");

    out->arguments[ITEM_GROUP_ID + d] = LLVMBuildTruncOrBitCast(builder, group, id_type, "");
    out->arguments[ITEM_LOCAL_SIZE + d] = LLVMBuildTrunc(builder, size, ir->i32, "");
    out->arguments[ITEM_LOCAL_ID + d] = ir_integer(ir->i32, 0);
    out->arguments[ITEM_GLOBAL_ID + d] = LLVMBuildTruncOrBitCast(builder, start, id_type, "");
}

static LLVMValueRef count_slots(const entry_builder *out)
{
    ir_unit *ir = out->ir;
    if (!out->plan->split->work->has_barriers)
        return ir_integer(ir->i32, lane_slots(out->plan));
    const LLVMValueRef *size = &out->arguments[ITEM_LOCAL_SIZE];
    LLVMValueRef items =
        LLVMBuildMul(ir->builder, LLVMBuildMul(ir->builder, size[0], size[1], ""), size[2], "");
    LLVMValueRef padded =
        LLVMBuildAdd(ir->builder, items, ir_integer(ir->i32, SLOT_MULTIPLE - 1), "");
    padded = LLVMBuildAnd(ir->builder, padded, ir_integer(ir->i32, -SLOT_MULTIPLE), "");
    return LLVMBuildOr(ir->builder, padded, ir_integer(ir->i32, SLOT_MULTIPLE), "");
}

static void clear_dropouts(const entry_builder *out)
{
    ir_unit *ir = out->ir;
    LLVMValueRef slots = LLVMBuildZExt(ir->builder, out->arguments[ITEM_SLOT_COUNT], ir->i64, "");
    LLVMValueRef start = LLVMBuildMul(
        ir->builder, slots, ir_integer(ir->i64, (int64_t)out->plan->split->dropout_offset), "");
    LLVMBuildMemSet(ir->builder, ir_byte_offset(ir, out->arguments[ITEM_SCRATCH], start),
                    ir_integer(ir->i8, 0), slots, 1);
}

static LLVMValueRef load_state(const entry_builder *out, LLVMTypeRef type, uint64_t offset)
{
    LLVMValueRef load = ir_load_field(out->ir, type, out->arguments[ITEM_STATE], offset);
    LLVMSetAlignment(load, 1);
    return load;
}

// Several of LLVM's passes take quadratic time in the number of a function's loops.
static void run_items_in_own_function(group_plan *plan, const region_plan *planned,
                                      LLVMValueRef *arguments)
{
    const item *work = plan->split->work;
    ir_unit *ir = work->ir;
    unsigned count = LLVMCountParams(planned->part->function);
    LLVMTypeRef *types = ARENA_NEW(ir->memory, LLVMTypeRef, count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(planned->part->function), types);

    LLVMBasicBlockRef here = LLVMGetInsertBlock(ir->builder);
    LLVMValueRef function = item_begin_function(work, "weft.items", types + ITEM_PARAMETER_COUNT,
                                                count - ITEM_PARAMETER_COUNT);
    ir_add_attribute(ir, function, LLVMAttributeFunctionIndex, "noinline");
    LLVMValueRef *parameters = ARENA_NEW(ir->memory, LLVMValueRef, count);
    for (unsigned p = 0; p < count; p++)
        parameters[p] = LLVMIsAConstant(arguments[p]) ? arguments[p] : LLVMGetParam(function, p);
    group_build_item_loops(plan, planned, parameters);
    LLVMBuildRetVoid(ir->builder);
    ir_verify(function);
    LLVMPositionBuilderAtEnd(ir->builder, here);
    ir_call(ir, function, arguments);
}

// The inputs are read before any item runs, since each item writes the state for the next region.
static void run_region(const entry_builder *out, const region_plan *planned)
{
    ir_unit *ir = out->ir;
    const region *part = planned->part;
    LLVMValueRef *arguments =
        ARENA_NEW(ir->memory, LLVMValueRef, ITEM_PARAMETER_COUNT + part->inputs.count);
    memcpy(arguments, out->arguments, sizeof out->arguments);
    for (unsigned i = 0; i < part->inputs.count; i++) {
        const carried *input = part->inputs.items[i];
        arguments[ITEM_PARAMETER_COUNT + i] =
            load_state(out, LLVMTypeOf(input->value), regions_storage(input)->offset);
    }
    ir_write(ir, out->arguments[ITEM_STATE], ir_integer(ir->i32, REGION_RETURN));
    ir_add_attribute(ir, part->function, LLVMAttributeFunctionIndex, "alwaysinline");
    if (planned->runs_once)
        ir_call(ir, part->function, arguments);
    else if (planned->turns)
        sub_groups_run_in_turns(out->plan, planned, arguments);
    else if (out->plan->split->regions.count > MAX_INLINE_REGIONS && !out->plan->simd.quick)
        run_items_in_own_function(out->plan, planned, arguments);
    else
        group_build_item_loops(out->plan, planned, arguments);
}

static void jump_to_next_region(const entry_builder *out, const region *part,
                                const LLVMBasicBlockRef *starts)
{
    ir_unit *ir = out->ir;
    if (part->exits.count <= 1) {
        LLVMBuildBr(ir->builder, starts[part->exits.count ? part->exits.items[0] : REGION_RETURN]);
        return;
    }
    LLVMValueRef next = load_state(out, ir->i32, REGION_NEXT_OFFSET);
    unsigned otherwise = out->plan->split->has_dropouts ? REGION_RETURN : part->exits.items[0];
    LLVMValueRef choice = LLVMBuildSwitch(ir->builder, next, starts[otherwise], part->exits.count);
    VECTOR_EACH (exit, &part->exits)
        LLVMAddCase(choice, ir_integer(ir->i32, *exit), starts[*exit]);
}

static void run_groups(entry_builder *out, LLVMValueRef count)
{
    ir_unit *ir = out->ir;
    const partition *split = out->plan->split;
    for (unsigned d = 0; d < 3; d++)
        describe_dimension(out, d);
    if (split->work->bundle)
        out->arguments[ITEM_LOCAL_SIZE + 1] = LLVMBuildTrunc(ir->builder, count, ir->i32, "");
    out->arguments[ITEM_SLOT_COUNT] = count_slots(out);
    if (split->has_dropouts)
        clear_dropouts(out);

    LLVMBasicBlockRef *starts = ARENA_NEW(ir->memory, LLVMBasicBlockRef, split->regions.count);
    for (unsigned i = 0; i < split->regions.count; i++)
        starts[i] = ir_add_block(ir, i == REGION_RETURN ? "group.done" : "region");
    for (unsigned i = 0; i < split->regions.count; i++) {
        if (i != 0)
            LLVMPositionBuilderAtEnd(ir->builder, starts[i]);
        run_region(out, &out->plan->regions[i]);
        if (split->work->records_stops)
            stops_compare(out->plan, out->arguments, starts[REGION_RETURN]);
        jump_to_next_region(out, split->regions.items[i], starts);
    }
    LLVMPositionBuilderAtEnd(ir->builder, starts[REGION_RETURN]);
}

static LLVMValueRef begin_entry(entry_builder *out)
{
    ir_unit *ir = out->ir;
    LLVMTypeRef types[] = {LLVMPointerTypeInContext(ir->context, IR_GLOBAL),
                           LLVMPointerTypeInContext(ir->context, IR_LOCAL), ir->pointer, ir->i64,
                           ir->i64};
    LLVMValueRef entry = ir_begin_function(ir, WEFT_ENTRY_SYMBOL, ir->none, types, COUNT_OF(types));
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMAddAttributeAtIndex(entry, 1, ir_attribute(ir, "dereferenceable", sizeof(weft_launch)));
    LLVMSetParamAlignment(LLVMGetParam(entry, 0), sizeof(uint64_t));

    out->arguments[ITEM_LAUNCH] = LLVMGetParam(entry, 0);
    out->arguments[ITEM_LOCAL] = LLVMGetParam(entry, 1);
    out->arguments[ITEM_SCRATCH] = LLVMGetParam(entry, 2);
    out->arguments[ITEM_ARGUMENTS] =
        item_load_arguments(ir, out->arguments[ITEM_LAUNCH], out->plan->split->work->kernel);
    out->arguments[ITEM_STATE] = ir_variable(
        ir, LLVMArrayType2(ir->i32, divide_up(out->plan->split->state_bytes, sizeof(uint32_t))));
    out->arguments[ITEM_SLOT] = ir_integer(ir->i32, 0);
    return entry;
}

LLVMValueRef group_build_entry(group_plan *plan)
{
    const item *work = plan->split->work;
    ir_unit *ir = work->ir;
    entry_builder out = {.plan = plan, .ir = ir};
    LLVMValueRef entry = begin_entry(&out);
    LLVMValueRef first = LLVMGetParam(entry, 3), end = LLVMGetParam(entry, 4);
    find_first_group(&out, first);

    ir_counter groups = ir_count(ir, first, end);
    LLVMValueRef count =
        count_groups_to_run(&out, LLVMBuildSub(ir->builder, end, groups.value, ""));
    run_groups(&out, count);
    step_over_groups(&out, count);
    ir_end_count(ir, &groups, count);

    if (plan->simd.streams)
        LLVMBuildFence(ir->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    LLVMBuildRetVoid(ir->builder);
    return entry;
}
