// Sub-groups must each make progress, whatever the others wait for. So a region with a loop that
// may wait becomes a coroutine, and its sub-groups take turns, an iteration at a time.
#include "compiler/group/sub_groups.h"

#include "base/numbers.h"
#include "compiler/group/coroutine.h"
#include "compiler/lower/sub_groups.h"
#include "weft/sub_group.h"

#include <string.h>

struct turn_taking {
    coroutine code;
    uint64_t offset; // of the area in scratch memory that holds the frames
    uint64_t stride; // between them
};

// Planning

bool sub_groups_take_turns(LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (ir_calls(instruction, COLLECTIVE_REPEAT))
            return true;
    return false;
}

// Its parameters are the region's, the number of items, and the frame.
static coroutine build_coroutine(group_plan *plan, const region_plan *part)
{
    ir_unit *ir = plan->simd.ir;
    unsigned count = LLVMCountParams(part->part->function);
    LLVMTypeRef *types = ARENA_NEW(ir->memory, LLVMTypeRef, count + 2);
    LLVMGetParamTypes(LLVMGlobalGetValueType(part->part->function), types);
    types[count] = ir->i32;
    types[count + 1] = ir->pointer;
    LLVMValueRef function = ir_begin_function(ir, "weft.sub_group", ir->none, types, count + 2);

    LLVMValueRef *arguments = ARENA_NEW(ir->memory, LLVMValueRef, count + 2);
    LLVMGetParams(function, arguments);
    arguments[ITEM_LANE] = ir_integer(ir->i32, 0);
    simd_emit(&plan->simd, part->edge, part->layout, &arguments, arguments[count]);
    LLVMBuildRetVoid(ir->builder);
    return coroutine_from(ir, function);
}

// A group has a slot for each item, rounded up to a whole sub-group of the default size at least.
static struct turn_taking *plan_turns(group_plan *plan, const region_plan *part)
{
    struct turn_taking *turns = ARENA_NEW(plan->simd.ir->memory, struct turn_taking, 1);
    turns->code = build_coroutine(plan, part);
    turns->stride = turns->code.frame_bytes + turns->code.frame_alignment;
    uint64_t slots = min_u64(part->layout.width, WEFT_DEFAULT_SUB_GROUP_SIZE);
    turns->offset = item_reserve(plan->split->work, divide_up(turns->stride, slots), 1);
    return turns;
}

void sub_groups_plan_turns(group_plan *plan)
{
    for (region_plan *part = plan->regions; part < plan->regions + plan->split->regions.count;
         part++)
        if (!part->runs_once && sub_groups_take_turns(part->function))
            part->turns = plan_turns(plan, part);
}

// The loops

typedef struct sub_group_loop {
    ir_counter id;
    LLVMValueRef items_left; // from this sub-group's first to the end of the group
    LLVMValueRef *arguments; // for its first item, with room for two more
} sub_group_loop;

static sub_group_loop begin_loop(const group_plan *plan, const region_plan *part,
                                 const LLVMValueRef *first_item)
{
    ir_unit *ir = plan->simd.ir;
    LLVMBuilderRef builder = ir->builder;
    const LLVMValueRef *size = &first_item[ITEM_LOCAL_SIZE];
    LLVMValueRef items =
        LLVMBuildMul(builder, LLVMBuildMul(builder, size[0], size[1], ""), size[2], "");

    LLVMValueRef width = ir_integer(ir->i32, part->layout.width);
    LLVMValueRef padded =
        LLVMBuildAdd(builder, items, ir_integer(ir->i32, part->layout.width - 1), "");
    sub_group_loop each = {
        .id = ir_count(ir, ir_integer(ir->i32, 0), LLVMBuildUDiv(builder, padded, width, ""))};
    LLVMValueRef first = LLVMBuildNUWMul(builder, each.id.value, width, "");
    each.items_left = LLVMBuildSub(builder, items, first, "");

    unsigned count = LLVMCountParams(part->part->function);
    each.arguments = memcpy(ARENA_NEW(ir->memory, LLVMValueRef, count + 2), first_item,
                            count * sizeof(LLVMValueRef));
    each.arguments[ITEM_SUB_GROUP_ID] = each.id.value;
    if (plan->split->work->has_barriers)
        each.arguments[ITEM_SLOT] = first;
    return each;
}

static void end_loop(ir_unit *ir, const sub_group_loop *each)
{
    ir_end_count(ir, &each->id, ir_integer(ir->i32, 1));
}

static LLVMValueRef frame_of(const group_plan *plan, const region_plan *part,
                             const sub_group_loop *each)
{
    ir_unit *ir = plan->simd.ir;
    LLVMValueRef area =
        ir_scaled_offset(ir, each->arguments[ITEM_SCRATCH], each->arguments[ITEM_SLOT_COUNT],
                         (int64_t)part->turns->offset);
    return item_align(plan->split->work,
                      ir_scaled_offset(ir, area, each->id.value, (int64_t)part->turns->stride),
                      part->turns->code.frame_alignment);
}

void sub_groups_run_in_turns(group_plan *plan, const region_plan *part,
                             const LLVMValueRef *first_item)
{
    ir_unit *ir = plan->simd.ir;
    unsigned count = LLVMCountParams(part->part->function);
    sub_group_loop each = begin_loop(plan, part, first_item);
    each.arguments[count] = each.items_left;
    each.arguments[count + 1] = frame_of(plan, part, &each);
    ir_call(ir, part->turns->code.start, each.arguments);
    end_loop(ir, &each);

    LLVMValueRef any_ran = ir_variable(ir, ir->i1);
    ir_loop rounds = ir_repeat(ir);
    ir_write(ir, any_ran, ir_integer(ir->i1, 0));
    each = begin_loop(plan, part, first_item);
    LLVMValueRef frame = frame_of(plan, part, &each);
    ir_choice stopped = ir_if(ir, coroutine_is_stopped(ir, frame));
    ir_call(ir, part->turns->code.resume, &frame);
    ir_write(ir, any_ran, ir_integer(ir->i1, 1));
    ir_end_if(ir, stopped);
    end_loop(ir, &each);
    ir_leave_unless(ir, rounds, ir_read(ir, any_ran));
    ir_forbid_unrolling(ir, ir_end_repeat(ir, rounds));
}
