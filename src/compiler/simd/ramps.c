// Computes ramps as a base and a step, and tests what is assumed of divisions.
//
// Lane 0 need not be active, so neither carries the promises that hold for active lanes.
#include "compiler/ir/address.h"
#include "compiler/simd/emitter.h"

#include <assert.h>

static ramp input(emitter *out, LLVMValueRef instruction, unsigned index, unsigned row)
{
    return simd_ramp(out, LLVMGetOperand(instruction, index), row);
}

static ramp ramp_of_step(emitter *out, LLVMValueRef step, unsigned row)
{
    ir_unit *ir = out->ir;
    address place = address_of_step(ir, step);
    ramp sum = simd_ramp(out, place.base, row);
    VECTOR_EACH (term, &place.terms) {
        ramp index = simd_ramp(out, term->index, row);
        LLVMValueRef more = LLVMBuildSExtOrBitCast(out->builder, index.step, ir->i64, "");
        more = LLVMBuildMul(out->builder, more, ir_integer(ir->i64, term->scale), "");
        sum = (ramp){ir_scaled_offset(ir, sum.base, index.base, term->scale),
                     LLVMBuildAdd(out->builder, sum.step, more, "")};
    }
    return (ramp){ir_byte_offset(ir, sum.base, ir_integer(ir->i64, place.offset)), sum.step};
}

static ramp ramp_of_operator(emitter *out, LLVMValueRef instruction, unsigned row)
{
    LLVMOpcode opcode = ir_opcode(instruction) == LLVMOr ? LLVMAdd : ir_opcode(instruction);
    bool swaps = opcode == LLVMMul &&
                 shape_is_uniform_in_row(shape_of(out->known, LLVMGetOperand(instruction, 0)));
    ramp a = input(out, instruction, swaps, row), b = input(out, instruction, !swaps, row);
    LLVMValueRef other = opcode == LLVMMul || opcode == LLVMShl ? b.base : b.step;
    return (ramp){LLVMBuildBinOp(out->builder, opcode, a.base, b.base, ""),
                  LLVMBuildBinOp(out->builder, opcode, a.step, other, "")};
}

ramp simd_compute_ramp(emitter *out, LLVMValueRef instruction, unsigned row)
{
    LLVMBuilderRef builder = out->builder;
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMGetElementPtr)
        return ramp_of_step(out, instruction, row);
    if (LLVMIsABinaryOperator(instruction))
        return ramp_of_operator(out, instruction, row);

    ramp first = input(out, instruction, 0, row);
    if (opcode == LLVMFreeze)
        return (ramp){LLVMBuildFreeze(builder, first.base, ""),
                      LLVMBuildFreeze(builder, first.step, "")};
    if (opcode == LLVMSelect) {
        ramp yes = input(out, instruction, 1, row), no = input(out, instruction, 2, row);
        return (ramp){LLVMBuildSelect(builder, first.base, yes.base, no.base, ""),
                      LLVMBuildSelect(builder, first.base, yes.step, no.step, "")};
    }
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return (ramp){LLVMBuildCast(builder, opcode, first.base, type, ""),
                  opcode == LLVMTrunc ? LLVMBuildTrunc(builder, first.step, type, "") : first.step};
}

// The dividends of a row must rise from zero or more without wrapping, by less than it takes to
// reach the next multiple of the divisor.
ramp simd_assume_quotient(emitter *out, LLVMValueRef division, unsigned row)
{
    assert(!out->mask && out->give_up);
    LLVMBuilderRef builder = out->builder;
    LLVMTypeRef type = LLVMTypeOf(division);
    bool is_signed = ir_opcode(division) == LLVMSDiv || ir_opcode(division) == LLVMSRem;
    ramp dividend = input(out, division, 0, row);
    LLVMValueRef operand = input(out, division, 1, row).base, zero = LLVMConstNull(type);
    LLVMValueRef result = LLVMBuildBinOp(builder, ir_opcode(division), dividend.base, operand, "");
    LLVMValueRef divisor = ir_is_division(division)
                               ? operand
                               : ir_integer(type, (int64_t)shape_constant_period(division));
    LLVMValueRef remainder =
        LLVMBuildBinOp(builder, is_signed ? LLVMSRem : LLVMURem, dividend.base, divisor, "");
    LLVMValueRef rise = LLVMBuildMul(
        builder, dividend.step, ir_integer(type, out->layout.width * out->layout.columns - 1), "");

    LLVMValueRef ends =
        LLVMBuildOr(builder, dividend.base, LLVMBuildAdd(builder, dividend.base, rise, ""), "");
    LLVMValueRef fails = LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntSLT, ends, zero, ""),
                                     LLVMBuildICmp(builder, LLVMIntUGT, dividend.step,
                                                   ir_integer(type, SHAPE_MAX_ASSUMED_STEP), ""),
                                     "");
    fails = LLVMBuildOr(builder, fails,
                        LLVMBuildICmp(builder, is_signed ? LLVMIntSGE : LLVMIntUGE,
                                      LLVMBuildAdd(builder, remainder, rise, ""), divisor, ""),
                        "");
    LLVMBasicBlockRef next = ir_add_block(out->ir, "assumed");
    LLVMMoveBasicBlockAfter(next, LLVMGetInsertBlock(builder));
    LLVMBuildCondBr(builder, LLVMBuildFreeze(builder, fails, ""), out->give_up, next);
    LLVMPositionBuilderAtEnd(builder, next);
    return (ramp){result, shape_keeps_step(division) ? dividend.step : zero};
}
