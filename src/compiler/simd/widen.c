// Emits single instructions: once for each row if the result is linear, else once for each part.
#include "compiler/ir/address.h"
#include "compiler/ir/bridge.h"
#include "compiler/lower/sub_groups.h"
#include "compiler/simd/access.h"
#include "compiler/simd/emitter.h"

#include <assert.h>

static LLVMValueRef *bases_of_inputs(emitter *out, LLVMValueRef instruction, unsigned row)
{
    unsigned count = ir_input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(out->ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = simd_base(out, LLVMGetOperand(instruction, i), row);
    return inputs;
}

static LLVMValueRef copy_if(emitter *out, LLVMValueRef condition, LLVMValueRef instruction,
                            const LLVMValueRef *inputs)
{
    LLVMValueRef result = ir_result_variable(out->ir, LLVMTypeOf(instruction));
    ir_choice choice = ir_if(out->ir, condition);
    ir_set_result(out->ir, result, ir_copy(out->ir, instruction, inputs));
    ir_end_if(out->ir, choice);
    return ir_get_result(out->ir, result);
}

// The base of an exact value, extended to `type`. Lane 0 may have wrapped where the active lanes
// did not, so the extension is applied to the inputs of the arithmetic and not to its result.
static LLVMValueRef extended_base(emitter *out, LLVMValueRef value, LLVMTypeRef type,
                                  bool is_signed, unsigned row)
{
    LLVMOpcode opcode = ir_opcode(value);
    if (!opcode || shape_of(out->known, value).stride == 0 || shapes_assume(out->known, value))
        return LLVMBuildIntCast2(out->builder, simd_base(out, value, row), type, is_signed, "");
    LLVMValueRef input = LLVMGetOperand(value, 0);
    if (opcode == LLVMSExt || opcode == LLVMZExt) {
        bool input_signed =
            opcode == LLVMSExt || !(shape_of(out->known, input).exact & SHAPE_EXACT_UNSIGNED);
        return extended_base(out, input, type, input_signed, row);
    }
    return LLVMBuildBinOp(out->builder, opcode == LLVMOr ? LLVMAdd : opcode,
                          extended_base(out, input, type, is_signed, row),
                          extended_base(out, LLVMGetOperand(value, 1), type, is_signed, row), "");
}

static LLVMValueRef step_base(emitter *out, LLVMValueRef step, unsigned row)
{
    ir_unit *ir = out->ir;
    address place = address_of_step(ir, step);
    LLVMValueRef pointer = simd_base(out, place.base, row);
    VECTOR_EACH (term, &place.terms) {
        LLVMValueRef narrow = shape_is_strided(shape_of(out->known, term->index))
                                  ? NULL
                                  : shape_narrow_index(out->known, term->index, term->in_bounds);
        LLVMValueRef index = simd_base(out, narrow ? narrow : term->index, row);
        pointer = ir_scaled_offset(ir, pointer, index, term->scale);
    }
    return ir_byte_offset(ir, pointer, ir_integer(ir->i64, place.offset));
}

static bool inputs_are_uniform_in_row(const emitter *out, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_input_count(instruction); i++)
        if (!shape_is_uniform_in_row(shape_of(out->known, LLVMGetOperand(instruction, i))))
            return false;
    return true;
}

// Lane 0 need not be active, so a base is computed without the promises that hold for active ones.
static LLVMValueRef compute_base(emitter *out, LLVMValueRef instruction, unsigned row)
{
    if (inputs_are_uniform_in_row(out, instruction)) {
        bool may_be_idle = out->mask && simd_rows_of(out, shape_of(out->known, instruction)) > 1;
        LLVMValueRef *inputs = bases_of_inputs(out, instruction, row);
        if (may_be_idle && !bridge_is_speculatable(instruction))
            return copy_if(out, simd_row_is_active(out, row), instruction, inputs);
        return ir_copy(out->ir, instruction, inputs);
    }
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMGetElementPtr)
        return step_base(out, instruction, row);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return extended_base(out, instruction, LLVMTypeOf(instruction), opcode == LLVMSExt, row);
    if (opcode == LLVMOr)
        return LLVMBuildAdd(out->builder, simd_base(out, LLVMGetOperand(instruction, 0), row),
                            simd_base(out, LLVMGetOperand(instruction, 1), row), "");
    LLVMValueRef base = ir_copy(out->ir, instruction, bases_of_inputs(out, instruction, row));
    bridge_drop_poison_flags(base);
    return bridge_fold(base);
}

static LLVMValueRef input(emitter *out, LLVMValueRef instruction, unsigned index, unsigned part)
{
    return simd_vector(out, LLVMGetOperand(instruction, index), part);
}

static LLVMValueRef widen_step(emitter *out, LLVMValueRef step, unsigned part)
{
    address place = address_of_step(out->ir, step);
    bool one_base = shape_is_uniform_in_row(shape_of(out->known, place.base)) && place.terms.count;
    LLVMValueRef pointers = one_base ? simd_base(out, place.base, simd_row_of(out, part))
                                     : simd_vector(out, place.base, part);
    pointers = ir_byte_offset(out->ir, pointers, ir_integer(out->ir->i64, place.offset));
    VECTOR_EACH (term, &place.terms)
        pointers =
            ir_scaled_offset(out->ir, pointers, simd_vector(out, term->index, part), term->scale);
    return pointers;
}

static LLVMValueRef widen_select(emitter *out, LLVMValueRef select, unsigned part)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    condition = shape_is_uniform_in_row(shape_of(out->known, condition))
                    ? simd_base(out, condition, simd_row_of(out, part))
                    : simd_vector(out, condition, part);
    return simd_blend(out, condition, input(out, select, 1, part), input(out, select, 2, part));
}

// Only functions that stayed calls have arrays on the stack.
static LLVMValueRef widen_variable(emitter *out, LLVMValueRef variable)
{
    ir_unit *ir = out->ir;
    uint64_t alignment = LLVMGetAlignment(variable);
    uint64_t size = (ir_size(ir, LLVMGetAllocatedType(variable)) + alignment - 1) & -alignment;
    LLVMValueRef copies = ir_variable(ir, LLVMArrayType2(ir->i8, size * out->layout.width));
    LLVMSetAlignment(copies, alignment);
    return ir_byte_offset(ir, copies, simd_steps(out, ir->i64, (int64_t)size));
}

// Returns NULL for an instruction that has no vector form.
static LLVMValueRef widen_operator(emitter *out, LLVMValueRef instruction, unsigned part)
{
    LLVMBuilderRef builder = out->builder;
    LLVMOpcode opcode = ir_opcode(instruction);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder, opcode, input(out, instruction, 0, part),
                             simd_type(out, LLVMTypeOf(instruction)), "");
    if (LLVMIsABinaryOperator(instruction))
        return LLVMBuildBinOp(builder, opcode, input(out, instruction, 0, part),
                              input(out, instruction, 1, part), "");
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction),
                             input(out, instruction, 0, part), input(out, instruction, 1, part),
                             "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction),
                             input(out, instruction, 0, part), input(out, instruction, 1, part),
                             "");
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, input(out, instruction, 0, part), "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, input(out, instruction, 0, part), "");
    default:
        return NULL;
    }
}

static LLVMValueRef with_flags(LLVMValueRef wide, LLVMValueRef original)
{
    if (wide)
        bridge_copy_flags(wide, original);
    return wide;
}

static LLVMValueRef widen(emitter *out, LLVMValueRef instruction, unsigned part)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMCall)
        return simd_call(out, instruction, part);
    if (opcode == LLVMAtomicRMW)
        return simd_atomic(out, instruction, part);
    if (opcode == LLVMSelect && LLVMTypeOf(LLVMGetOperand(instruction, 0)) == out->ir->i1)
        return widen_select(out, instruction, part);
    if (opcode == LLVMAlloca)
        return widen_variable(out, instruction);

    LLVMValueRef wide;
    if (!ir_works_on_scalars(instruction))
        wide = simd_members(out, instruction, part);
    else if (opcode == LLVMGetElementPtr)
        wide = widen_step(out, instruction, part);
    else if (ir_is_division(instruction))
        wide = simd_division(out, instruction, part);
    else
        wide = with_flags(widen_operator(out, instruction, part), instruction);
    return wide ? wide : simd_lane_by_lane(out, instruction, part);
}

static LLVMValueRef replicate(emitter *out, LLVMValueRef instruction, unsigned part)
{
    unsigned count = ir_input_count(instruction);
    LLVMValueRef *inputs = ARENA_NEW(out->ir->memory, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        inputs[i] = input(out, instruction, i, part);
    LLVMValueRef active = simd_mask_of(out, shape_of(out->known, instruction), part);
    if (!active || bridge_is_speculatable(instruction))
        return ir_copy(out->ir, instruction, inputs);
    return copy_if(out, active, instruction, inputs);
}

void simd_emit_instruction(emitter *out, LLVMValueRef instruction)
{
    shape form = shape_of(out->known, instruction);
    if (ir_calls(instruction, COLLECTIVE)) {
        assert(out->layout.columns == 1);
        for (unsigned part = 0; part < out->part_count; part++)
            simd_define(out, instruction, part, simd_collective(out, instruction, part));
    } else if (form.is_ramp || shapes_assume(out->known, instruction)) {
        for (unsigned row = 0; row < simd_rows_of(out, form); row++) {
            ramp value = shapes_assume(out->known, instruction)
                             ? simd_assume_quotient(out, instruction, row)
                             : simd_compute_ramp(out, instruction, row);
            simd_define(out, instruction, row, simd_pack_ramp(out, form, value));
        }
    } else if (shape_is_strided(form)) {
        for (unsigned row = 0; row < simd_rows_of(out, form); row++)
            simd_define(out, instruction, row, compute_base(out, instruction, row));
    } else if (out->layout.width > 1 && access_widens(out->ir, instruction)) {
        simd_emit_access(out, instruction);
    } else {
        for (unsigned part = 0; part < simd_parts_of(out, form); part++)
            simd_define(out, instruction, part,
                        (out->layout.width == 1 ? replicate : widen)(out, instruction, part));
    }
}
