#include "compiler/group/bundles.h"

#include "compiler/group/cost.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/effects.h"
#include "compiler/simd/access.h"
#include "weft/launch.h"

#include <stddef.h>
#include <stdlib.h>

enum {
    BUNDLE_GROUPS = 16, // a cache line of floats
    MAX_GROUP_ITEMS = 1024,
    MIN_GAIN = 2, // accesses that become contiguous, for each that ceases to be
};

static LLVMValueRef parameter(const item *work, unsigned which)
{
    return LLVMGetParam(work->function, which);
}

// Items of different groups then have nothing to do with each other.
static bool only_makes_plain_accesses(const item *work)
{
    IR_EACH_IN_FUNCTION (each, work->function)
        if (LLVMIsAAllocaInst(each) || (bridge_has_effects(each) && !ir_is_plain_access(each) &&
                                        !ir_calls(each, ITEM_BARRIER)))
            return false;
    return true;
}

static bool is_candidate(const item *work)
{
    const uint32_t *size = work->local_size;
    return work->has_barriers && !work->kernel->sub_group_size && size[0] > 1 &&
           size[0] <= MAX_GROUP_ITEMS && size[1] == 1 && size[2] == 1 &&
           item_knows(work, VARIANT_SMALL_IDS) && !item_knows(work, VARIANT_CHECKED) &&
           ir_is_used(parameter(work, ITEM_GROUP_ID)) &&
           !ir_is_used(parameter(work, ITEM_LOCAL_ID + 1)) &&
           !ir_is_used(parameter(work, ITEM_GLOBAL_ID + 1)) &&
           !ir_is_used(parameter(work, ITEM_LOCAL_SIZE + 1)) && only_makes_plain_accesses(work);
}

static const shapes *analyse(const item *work, const cfg *graph, shape group, shape local_id,
                             shape global_id)
{
    shape seeds[ITEM_PARAMETER_COUNT];
    for (unsigned p = 0; p < ITEM_PARAMETER_COUNT; p++)
        seeds[p] = shape_strided(0, false);
    seeds[ITEM_GROUP_ID] = group;
    seeds[ITEM_LOCAL] = shape_is_uniform(group) ? group : shape_varying(false);
    seeds[ITEM_LOCAL_ID] = local_id;
    seeds[ITEM_GLOBAL_ID] = global_id;
    return shapes_analyse(work->ir, graph, seeds, item_knows(work, VARIANT_SMALL_BUFFERS));
}

// In bytes; INT64_MAX if there is no telling.
static int64_t distance_of(const shapes *known, LLVMValueRef access)
{
    shape lanes = access_form_of(known, ir_accessed_address(access)).lanes;
    return lanes.kind == SHAPE_VARYING ? INT64_MAX : llabs(lanes.stride);
}

static bool reads_columns(const item *work, const cfg *graph)
{
    shape none = shape_strided(0, false), next = shape_strided(1, false);
    const shapes *by_items = analyse(work, graph, none, next, next);
    const shapes *by_groups =
        analyse(work, graph, next, none, shape_strided(work->local_size[0], false));
    double gained = 0, lost = 0;
    IR_EACH_IN_FUNCTION (access, work->function) {
        if (!ir_is_plain_access(access) || !effects_may_be_global(work, access))
            continue;
        int64_t size = (int64_t)ir_size(work->ir, ir_accessed_type(access));
        int64_t items = distance_of(by_items, access), groups = distance_of(by_groups, access);
        double repeats = cost_repeats(graph, cfg_block_of(graph, access));
        if (items >= CACHE_LINE && groups == size && size <= (int64_t)sizeof(double))
            gained += repeats;
        else if (items && items < CACHE_LINE && groups > size)
            lost += repeats;
    }
    return gained > MIN_GAIN * lost;
}

static bool barriers_are_in_step(const item *work, const cfg *graph)
{
    shape any = shape_varying(false);
    const shapes *known = analyse(work, graph, any, any, any);
    IR_EACH_IN_FUNCTION (each, work->function)
        if (ir_calls(each, ITEM_BARRIER) && !shapes_all_reach(known, cfg_block_of(graph, each)))
            return false;
    return true;
}

// `moved` is built from the parameter, which all else now sees in its place.
static void move_parameter(LLVMValueRef original, LLVMValueRef moved)
{
    LLVMReplaceAllUsesWith(original, moved);
    LLVMSetOperand(moved, 0, original);
}

static LLVMValueRef without_wrapping(LLVMValueRef result)
{
    LLVMSetNSW(result, true);
    LLVMSetNUW(result, true);
    return result;
}

static void number_groups(item *work)
{
    ir_unit *ir = work->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef member = parameter(work, ITEM_LOCAL_ID + 1);
    ir_position_at_entry(ir, work->function);
    LLVMValueRef group = parameter(work, ITEM_GROUP_ID), id = parameter(work, ITEM_GLOBAL_ID);
    move_parameter(group, without_wrapping(LLVMBuildAdd(builder, group, member, "")));
    LLVMValueRef items = without_wrapping(
        LLVMBuildMul(builder, member, ir_integer(ir->i32, work->local_size[0]), ""));
    move_parameter(id, without_wrapping(LLVMBuildAdd(builder, id, items, "")));

    LLVMValueRef bytes = ir_load_field(ir, ir->i64, parameter(work, ITEM_LAUNCH),
                                       offsetof(weft_launch, local_bytes));
    ir_tag(ir, bytes, "invariant.load");
    LLVMValueRef offset =
        LLVMBuildMul(builder, LLVMBuildZExt(builder, member, ir->i64, ""), bytes, "");
    LLVMValueRef local = parameter(work, ITEM_LOCAL);
    move_parameter(local, ir_byte_offset(ir, local, offset));
}

void bundles_form(item *work)
{
    if (!is_candidate(work))
        return;
    const cfg *graph = cfg_build(work->ir, work->function);
    if (!reads_columns(work, graph) || !barriers_are_in_step(work, graph))
        return;
    work->bundle = BUNDLE_GROUPS;
    work->local_size[1] = 0;
    item_describe_parameters(work, work->function);
    number_groups(work);
}
