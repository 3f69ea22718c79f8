#include "compiler/backend/info.h"

#include "base/numbers.h"
#include "compiler/backend/steady.h"
#include "compiler/group/group.h"
#include "compiler/group/waits.h"
#include "compiler/lower/privatisation.h"

#include <stdio.h>

enum {
    ROOMY_ROW = 64,
    ROOMY_ROWS = 8,
    // From an item's code to a group's, in the kernels on which the runtime's price was measured.
    USUAL_GROWTH = 5,
};

void info_summarise(const group_plan *plan, weft_info *info)
{
    simd_layout layout = plan->main_layout;
    if (plan->split->work->kernel->sub_group_size)
        snprintf(info->summary, sizeof info->summary,
                 "width %u, the size of a sub-group, in blocks of %u", layout.width, layout.rows);
    else if (layout.width == 1)
        snprintf(info->summary, sizeof info->summary, "width 1, scalar: %s", plan->scalar_reason);
    else if (plan->split->work->bundle)
        snprintf(info->summary, sizeof info->summary,
                 "width %u across groups, in blocks of %u x %u vectors", layout.width,
                 layout.columns, layout.rows);
    else
        snprintf(info->summary, sizeof info->summary,
                 "width %u along dimension %u, in blocks of %u x %u vectors", layout.width,
                 plan->lane_dimension, layout.columns, layout.rows);
}

static uint32_t instructions_to_compile(const item *work)
{
    uint64_t emitted = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(work->ir->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) &&
            (ir_is_used(function) || LLVMGetLinkage(function) == LLVMExternalLinkage))
            emitted += ir_instruction_count(function);
    return max_u64(ir_instruction_count(work->function), emitted / USUAL_GROWTH);
}

void info_export(const group_plan *plan)
{
    const item *work = plan->split->work;
    weft_info info = {
        .local_bytes = work->local_bytes,
        .steady_fields = plan->simd.quick ? 0 : steady_fields(work),
        .flags = (work->ignores_groups ? WEFT_INFO_IGNORES_GROUPS : 0) |
                 (work->merges_groups ? WEFT_INFO_MERGES_GROUPS : 0) |
                 (work->groups_may_communicate ? WEFT_INFO_MAY_COMMUNICATE : 0) |
                 (plan->bounded ? WEFT_INFO_BOUNDED : 0) |
                 (plan->simd.quick ? WEFT_INFO_QUICK : 0) |
                 (!plan->bounded && waits_across_groups(work) ? WEFT_INFO_MAY_WAIT : 0),
        .item_cost = plan->item_cost < UINT32_MAX ? (uint32_t)plan->item_cost + 1 : UINT32_MAX,
        .instructions = instructions_to_compile(work),
        .width = plan->main_layout.width,
        .block = {1, 1, 1},
        .order = {plan->lane_dimension, plan->row_dimension, plan->outer_dimension},
        .bundle = work->bundle,
        .row_length = work->row_length,
        .schedules = plan->schedule_count,
    };
    info.block[plan->lane_dimension] = plan->main_layout.width * plan->main_layout.columns;
    info.block[plan->row_dimension] = plan->main_layout.rows;
    // Rivals take turns on the favourite's tiles.
    for (unsigned i = 0; i < plan->schedule_count; i++)
        if (plan->departures[i] == DEPARTURE_LARGER_BLOCK && !plan->departs)
            info.block[plan->lane_dimension] *= 2;
    // Better code may take over in the middle of a launch, and must then find tiles that suit it.
    if (plan->simd.quick && !plan->bounded) {
        info.block[plan->lane_dimension] = max_u64(info.block[plan->lane_dimension], ROOMY_ROW);
        info.block[plan->row_dimension] = ROOMY_ROWS;
    }
    group_scratch_needs(plan, &info.scratch_bytes, &info.scratch_item_bytes);
    privatisation_describe(work, &info);
    info_summarise(plan, &info);
    info_add_symbol(work->ir, &info);
}

void info_add_symbol(const ir_unit *ir, const weft_info *info)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext2(ir->context, (const char *)info, sizeof *info, true);
    LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(bytes), WEFT_INFO_SYMBOL);
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, _Alignof(weft_info));
}
