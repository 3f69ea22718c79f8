// Integer division by zero, and of the least integer by -1, gives an unspecified value in OpenCL
// but a signal on x86. Such divisors are replaced before LLVM can assume that they never occur.
#include "compiler/lower/item.h"

static bool is_safe_constant(LLVMValueRef divisor)
{
    LLVMTypeRef type = LLVMTypeOf(divisor);
    int64_t number;
    if (!LLVMIsAConstant(divisor) || !ir_is_kind(type, LLVMVectorTypeKind))
        return ir_is_integer(divisor, &number) && number != 0 && number != -1;
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef element = LLVMGetAggregateElement(divisor, i);
        if (!element || !is_safe_constant(element))
            return false;
    }
    return true;
}

// The new divisor depends on the old one alone, so that a uniform divisor stays uniform.
static void guard(ir_unit *ir, LLVMValueRef division, bool is_signed)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMPositionBuilderBefore(builder, division);
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef one = ir_integer(type, 1);
    LLVMValueRef dividend = LLVMGetOperand(division, 0);
    LLVMValueRef divisor = LLVMBuildFreeze(builder, LLVMGetOperand(division, 1), "");
    if (!is_signed) {
        LLVMSetOperand(division, 1, ir_combine(ir, "llvm.umax", divisor, one));
        return;
    }

    LLVMValueRef traps =
        LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, divisor, one, ""), one, "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, traps, one, divisor, ""));
    if (ir_opcode(division) == LLVMSDiv) {
        LLVMValueRef negated = LLVMBuildNeg(builder, dividend, "");
        LLVMSetOperand(division, 0, LLVMBuildSelect(builder, traps, negated, dividend, ""));
    }
}

void lower_divisions(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module) {
        IR_EACH_IN_FUNCTION (instruction, function) {
            LLVMOpcode opcode = ir_opcode(instruction);
            bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
            if ((is_signed || opcode == LLVMUDiv || opcode == LLVMURem) &&
                !is_safe_constant(LLVMGetOperand(instruction, 1)))
                guard(ir, instruction, is_signed);
        }
    }
}
