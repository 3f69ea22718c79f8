// The last resort, which suits any instruction: the active lanes run it one after another.
#include "compiler/ir/bridge.h"
#include "compiler/simd/access.h"
#include "compiler/simd/emitter.h"

typedef struct lane_inputs {
    LLVMValueRef *vectors; // by operand; NULL where it is uniform, or is the address
    LLVMValueRef pointer;  // the original address of a memory access
    lane_addresses addresses;
} lane_inputs;

static lane_inputs gather_inputs(emitter *out, LLVMValueRef instruction, unsigned part)
{
    lane_inputs inputs = {ARENA_NEW(out->ir->memory, LLVMValueRef, ir_input_count(instruction)),
                          .pointer = ir_accessed_address(instruction)};
    if (inputs.pointer) {
        access_form form = access_form_of(out->known, inputs.pointer);
        inputs.addresses = access_addresses(out, &form, part);
    }
    for (unsigned i = 0; i < ir_input_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (operand != inputs.pointer && !shape_is_uniform_in_row(shape_of(out->known, operand)))
            inputs.vectors[i] = simd_vector(out, operand, part);
    }
    return inputs;
}

static LLVMValueRef run_lane(emitter *out, LLVMValueRef instruction, const lane_inputs *inputs,
                             unsigned part, LLVMValueRef lane)
{
    unsigned count = ir_input_count(instruction);
    LLVMValueRef *scalars = ARENA_NEW(out->ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (operand == inputs->pointer)
            scalars[i] = access_lane_address(out, &inputs->addresses, lane);
        else if (inputs->vectors[i])
            scalars[i] = simd_extract(out, inputs->vectors[i], LLVMTypeOf(operand), lane);
        else
            scalars[i] = simd_base(out, operand, simd_row_of(out, part));
    }
    return ir_copy(out->ir, instruction, scalars);
}

static void keep_result(emitter *out, LLVMValueRef variable, LLVMValueRef value, LLVMValueRef lane)
{
    if (variable)
        ir_write(out->ir, variable, simd_insert(out, ir_read(out->ir, variable), value, lane));
}

lane_turns simd_begin_turns(emitter *out, LLVMValueRef mask)
{
    ir_unit *ir = out->ir;
    LLVMValueRef remaining = ir_variable(ir, ir->i64);
    ir_write(ir, remaining,
             LLVMBuildZExtOrBitCast(out->builder, simd_mask_bits(out, mask), ir->i64, ""));
    ir_loop loop = ir_repeat(ir);
    LLVMValueRef bits = ir_read(ir, remaining);
    ir_leave_unless(ir, loop, LLVMBuildIsNotNull(out->builder, bits, ""));
    ir_write(ir, remaining,
             LLVMBuildAnd(out->builder, bits,
                          LLVMBuildSub(out->builder, bits, ir_integer(ir->i64, 1), ""), ""));
    return (lane_turns){loop, ir_combine(ir, "llvm.cttz", bits, ir_integer(ir->i1, 1))};
}

void simd_end_turns(emitter *out, lane_turns turns)
{
    ir_forbid_unrolling(out->ir, ir_end_repeat(out->ir, turns.loop));
}

static void run_all_lanes(emitter *out, LLVMValueRef instruction, const lane_inputs *inputs,
                          unsigned part, LLVMValueRef result)
{
    for (unsigned i = 0; i < out->layout.width; i++) {
        LLVMValueRef lane = ir_integer(out->ir->i32, i);
        keep_result(out, result, run_lane(out, instruction, inputs, part, lane), lane);
    }
}

static void run_active_lanes(emitter *out, LLVMValueRef instruction, const lane_inputs *inputs,
                             unsigned part, LLVMValueRef result)
{
    lane_turns turns =
        simd_begin_turns(out, simd_mask_of(out, shape_of(out->known, instruction), part));
    keep_result(out, result, run_lane(out, instruction, inputs, part, turns.lane), turns.lane);
    simd_end_turns(out, turns);
}

LLVMValueRef simd_lane_by_lane(emitter *out, LLVMValueRef instruction, unsigned part)
{
    ir_unit *ir = out->ir;
    lane_inputs inputs = gather_inputs(out, instruction, part);
    LLVMValueRef result = ir_result_variable(
        ir, ir_is_used(instruction) ? simd_type(out, LLVMTypeOf(instruction)) : ir->none);
    LLVMValueRef mask = simd_mask_of(out, shape_of(out->known, instruction), part);
    bool is_update = LLVMIsAAtomicRMWInst(instruction) && LLVMIsAtomicSingleThread(instruction);
    if (out->unit->quick || LLVMIsACallInst(instruction) || (mask && !is_update)) {
        run_active_lanes(out, instruction, &inputs, part, result);
    } else if (!mask) {
        run_all_lanes(out, instruction, &inputs, part, result);
    } else {
        // Such an update takes less time than finding the next lane does.
        ir_choice all = ir_if(ir, simd_all(out, mask));
        run_all_lanes(out, instruction, &inputs, part, result);
        ir_else(ir, &all);
        run_active_lanes(out, instruction, &inputs, part, result);
        ir_end_if(ir, all);
    }
    return ir_get_result(ir, result);
}
