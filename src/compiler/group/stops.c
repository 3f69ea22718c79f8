#include "compiler/group/stops.h"

#include "base/numbers.h"
#include "compiler/lower/checks.h"
#include "weft/faults.h"

static bool is_barrier(const item *work, LLVMValueRef instruction)
{
    return ir_calls(instruction, ITEM_BARRIER) &&
           ir_metadata(work->ir, instruction, CHECKS_LINE_TAG);
}

static bool may_diverge(const item *work)
{
    const cfg *graph = cfg_build(work->ir, work->function);
    const shapes *uniformity = shapes_across_group(work->ir, graph);
    IR_EACH_IN_FUNCTION (instruction, work->function)
        if (is_barrier(work, instruction) &&
            !shapes_all_reach(uniformity, cfg_block_of(graph, instruction)))
            return true;
    return false;
}

// Each barrier has a string of its own, even if it shares its line.
static LLVMValueRef stop_at(const ir_unit *ir, LLVMValueRef barrier)
{
    LLVMValueRef text;
    unsigned length;
    LLVMGetMDNodeOperands(ir_metadata(ir, barrier, CHECKS_LINE_TAG), &text);
    const char *line = LLVMGetMDString(text, &length);
    return LLVMConstPtrToInt(ir_string(ir, arena_printf(ir->memory, "%.*s", length, line)),
                             ir->i64);
}

static void record(const item *work, LLVMValueRef stop)
{
    ir_unit *ir = work->ir;
    LLVMValueRef slot =
        LLVMBuildZExt(ir->builder, LLVMGetParam(work->function, ITEM_SLOT), ir->i64, "");
    LLVMValueRef area = item_area(work, work->function, work->stops_offset);
    LLVMBuildStore(ir->builder, stop, ir_scaled_offset(ir, area, slot, sizeof(uint64_t)));
}

void stops_record(item *work)
{
    ir_unit *ir = work->ir;
    work->records_stops =
        item_knows(work, VARIANT_CHECKED) && work->has_barriers && may_diverge(work);
    if (!work->records_stops)
        return;
    work->stops_offset = item_reserve(work, sizeof(uint64_t), sizeof(uint64_t));
    ir_position_at_entry(ir, work->function);
    record(work, ir_integer(ir->i64, WEFT_STOP_NONE));
    IR_EACH_IN_FUNCTION (instruction, work->function) {
        LLVMPositionBuilderBefore(ir->builder, instruction);
        if (is_barrier(work, instruction))
            record(work, stop_at(ir, instruction));
        else if (LLVMIsAReturnInst(instruction))
            record(work, ir_integer(ir->i64, WEFT_STOP_RETURNED));
    }
}

void stops_compare(const group_plan *plan, const LLVMValueRef *arguments, LLVMBasicBlockRef give_up)
{
    const item *work = plan->split->work;
    ir_unit *ir = work->ir;
    LLVMValueRef slots = LLVMBuildZExt(ir->builder, arguments[ITEM_SLOT_COUNT], ir->i64, "");
    LLVMValueRef inputs[6] = {
        arguments[ITEM_LAUNCH],
        ir_scaled_offset(
            ir, arguments[ITEM_SCRATCH],
            LLVMBuildMul(ir->builder, slots, ir_integer(ir->i64, (int64_t)work->stops_offset), ""),
            1),
        ir_integer(ir->i32, plan->lane_dimension),
    };
    for (unsigned d = 0; d < 3; d++)
        inputs[3 + d] =
            LLVMBuildZExtOrBitCast(ir->builder, arguments[ITEM_GROUP_ID + d], ir->i64, "");
    LLVMValueRef parted =
        ir_call_named(ir, WEFT_BARRIER_CHECK_SYMBOL, ir->i1, inputs, COUNT_OF(inputs));
    LLVMBasicBlockRef together = ir_add_block(ir, "together");
    LLVMBuildCondBr(ir->builder, parted, give_up, together);
    LLVMPositionBuilderAtEnd(ir->builder, together);
}
