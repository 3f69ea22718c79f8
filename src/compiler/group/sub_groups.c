// Sub-groups must each make progress, whatever the others wait for. So a region with a loop that
// may wait becomes a coroutine, and its sub-groups take turns, an iteration at a time.
#include "compiler/group/sub_groups.h"

#include "base/numbers.h"
#include "compiler/group/coroutine.h"
#include "compiler/group/cost.h"
#include "compiler/lower/sub_groups.h"
#include "weft/sub_group.h"

#include <string.h>

struct turn_taking {
    coroutine code;
    uint64_t offset; // of the area in scratch memory that holds the frames
    uint64_t stride; // between them
};

// Runs the region for one sub-group, of `items` items or, given NULL, a whole one.
static void run_vector(group_plan *plan, const region_plan *part, LLVMValueRef *arguments,
                       LLVMValueRef items)
{
    simd_emit(&plan->simd, part->edge, part->layout, &arguments, items);
}

// Planning

static const shapes *analyse(const group_plan *plan, LLVMValueRef function)
{
    ir_unit *ir = plan->simd.ir;
    unsigned count = LLVMCountParams(function);
    shape *seeds = ARENA_NEW(ir->memory, shape, count);
    for (unsigned p = 0; p < count; p++)
        seeds[p] = shape_strided(p == ITEM_LANE || p == ITEM_SLOT, false);
    return shapes_analyse(ir, simd_scalarise(ir, cfg_build(ir, function)), seeds,
                          plan->simd.small_objects);
}

static bool may_wait(LLVMValueRef function)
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
    run_vector(plan, part, arguments, arguments[count]);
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

void sub_groups_plan(group_plan *plan)
{
    plan->row_dimension = 1;
    plan->main_layout = (simd_layout){plan->split->work->kernel->sub_group_size, 1, 1};
    for (region_plan *part = plan->regions; part < plan->regions + plan->split->regions.count;
         part++) {
        part->layout = plan->main_layout;
        if (part->runs_once)
            continue;
        part->edge = analyse(plan, part->part->function);
        plan->item_cost += cost_of_vector(part->edge, part->layout.width).cycles;
        if (may_wait(part->part->function))
            part->turns = plan_turns(plan, part);
    }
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

static void run_in_order(group_plan *plan, const region_plan *part, const LLVMValueRef *first_item)
{
    ir_unit *ir = plan->simd.ir;
    const uint32_t *size = plan->split->work->local_size;
    sub_group_loop each = begin_loop(plan, part, first_item);
    if (size[0] && size[0] * size[1] * size[2] % part->layout.width == 0) {
        run_vector(plan, part, each.arguments, NULL);
    } else if (plan->simd.quick) {
        run_vector(plan, part, each.arguments, each.items_left);
    } else {
        LLVMValueRef width = ir_integer(ir->i32, part->layout.width);
        ir_choice whole =
            ir_if(ir, LLVMBuildICmp(ir->builder, LLVMIntUGE, each.items_left, width, ""));
        run_vector(plan, part, each.arguments, NULL);
        ir_else(ir, &whole);
        run_vector(plan, part, each.arguments, each.items_left);
        ir_end_if(ir, whole);
    }
    end_loop(ir, &each);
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

static void run_in_turns(group_plan *plan, const region_plan *part, const LLVMValueRef *first_item)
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

void sub_groups_build_loop(group_plan *plan, const region_plan *part, const LLVMValueRef *arguments)
{
    (part->turns ? run_in_turns : run_in_order)(plan, part, arguments);
}
