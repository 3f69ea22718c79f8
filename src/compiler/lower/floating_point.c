#include "compiler/lower/floating_point.h"

#include "base/numbers.h"
#include "compiler/ir/bridge.h"
#include "protocol/options.h"

#include <math.h>
#include <string.h>

static bool allows(LLVMValueRef value, LLVMFastMathFlags liberty)
{
    return LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value) &&
           (LLVMGetFastMathFlags(value) & liberty);
}

static bool can_fuse(const ir_unit *ir, LLVMTypeRef type)
{
    return ir->cpu->set->has_fma && !ir_is_kind(ir_element_type(type), LLVMHalfTypeKind);
}

static LLVMValueRef multiply_add(ir_unit *ir, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c)
{
    LLVMTypeRef type = LLVMTypeOf(a);
    if (can_fuse(ir, type))
        return ir_call(ir, ir_intrinsic(ir, "llvm.fma", &type, 1), (LLVMValueRef[]){a, b, c});
    return LLVMBuildFAdd(ir->builder, LLVMBuildFMul(ir->builder, a, b, ""), c, "");
}

// What the program's options allow

static bool is_sum(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMFAdd || ir_opcode(value) == LLVMFSub;
}

static bool may_be_contracted(LLVMValueRef sum)
{
    return is_sum(sum) && allows(sum, LLVMFastMathAllowContract);
}

// A product that anything else needs is computed anyway.
static bool is_fusable_product(LLVMValueRef value)
{
    if (ir_opcode(value) != LLVMFMul || !allows(value, LLVMFastMathAllowContract))
        return false;
    IR_EACH_USE (use, value)
        if (!may_be_contracted(LLVMGetUser(use)))
            return false;
    return true;
}

static void contract(ir_unit *ir, LLVMValueRef sum)
{
    unsigned side = is_fusable_product(LLVMGetOperand(sum, 0)) ? 0 : 1;
    LLVMValueRef product = LLVMGetOperand(sum, side);
    if (!is_fusable_product(product) || product == LLVMGetOperand(sum, 1 - side))
        return;
    LLVMValueRef factor = LLVMGetOperand(product, 0), addend = LLVMGetOperand(sum, 1 - side);
    if (ir_opcode(sum) == LLVMFSub) {
        LLVMValueRef *subtracted = side == 1 ? &factor : &addend;
        *subtracted = LLVMBuildFNeg(ir->builder, *subtracted, "");
    }
    ir_replace(sum, multiply_add(ir, factor, LLVMGetOperand(product, 1), addend));
}

// Whether one reciprocal is likely to serve many divisions.
static bool has_lasting_divisor(LLVMValueRef division)
{
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    if (!LLVMIsAInstruction(divisor) ||
        LLVMGetInstructionParent(divisor) != LLVMGetInstructionParent(division))
        return true;
    IR_EACH_USE (use, divisor) {
        LLVMValueRef user = LLVMGetUser(use);
        if (user != division && ir_opcode(user) == LLVMFDiv && LLVMGetOperand(user, 1) == divisor)
            return true;
    }
    return false;
}

static void multiply_by_reciprocal(ir_unit *ir, LLVMValueRef division)
{
    LLVMValueRef reciprocal = LLVMBuildFDiv(ir->builder, LLVMConstReal(LLVMTypeOf(division), 1),
                                            LLVMGetOperand(division, 1), "");
    LLVMValueRef product = LLVMBuildFMul(ir->builder, LLVMGetOperand(division, 0), reciprocal, "");
    if (LLVMIsAInstruction(product))
        LLVMSetFastMathFlags(product, LLVMGetFastMathFlags(division));
    ir_replace(division, product);
}

static bool adds_constant_freely(LLVMValueRef value)
{
    return is_sum(value) && allows(value, LLVMFastMathAllowReassoc) &&
           LLVMIsAConstant(LLVMGetOperand(value, 1));
}

// (x + a) - b becomes x + (a - b), for constant a and b.
static void combine_constants(ir_unit *ir, LLVMValueRef outer)
{
    LLVMValueRef inner = LLVMGetOperand(outer, 0);
    if (!adds_constant_freely(inner) || !ir_only_user(inner))
        return;
    LLVMPositionBuilderBefore(ir->builder, outer);
    LLVMValueRef first = LLVMGetOperand(inner, 1);
    if (ir_opcode(inner) == LLVMFSub)
        first = LLVMBuildFNeg(ir->builder, first, "");
    LLVMValueRef both =
        LLVMBuildBinOp(ir->builder, ir_opcode(outer), first, LLVMGetOperand(outer, 1), "");
    LLVMValueRef result = LLVMBuildFAdd(ir->builder, LLVMGetOperand(inner, 0), both, "");
    bridge_copy_flags(result, outer);
    ir_replace(outer, result);
    LLVMInstructionEraseFromParent(inner);
}

// `x != x` and its kin, which LLVM's simplifier leaves alone.
static void fold_test_for_nan(const ir_unit *ir, LLVMValueRef test)
{
    if (!LLVMIsAFCmpInst(test) || !allows(test, LLVMFastMathNoNaNs) ||
        LLVMGetOperand(test, 0) != LLVMGetOperand(test, 1))
        return;
    bool holds_if_equal = LLVMGetFCmpPredicate(test) & LLVMRealOEQ;
    ir_replace(test, ir_integer(ir_with_element(LLVMTypeOf(test), ir->i1), holds_if_equal));
}

static bool allows_anywhere(LLVMValueRef function, LLVMFastMathFlags liberty)
{
    IR_EACH_IN_FUNCTION (instruction, function)
        if (allows(instruction, liberty))
            return true;
    return false;
}

// Sums of variables keep their order: lanes hide their latency, and any order that suited one way
// of running the items would be slow for another.
static void take_liberties(ir_unit *ir, LLVMValueRef function)
{
    // This sees across statements, and drops additions of zero where it may.
    if (allows_anywhere(function,
                        LLVMFastMathAllowReassoc | LLVMFastMathNoSignedZeros | LLVMFastMathNoNaNs))
        ir_run_passes(ir, function, "mem2reg,instsimplify");
    IR_EACH_IN_FUNCTION (instruction, function) {
        if (ir_opcode(instruction) != LLVMFDiv || !has_lasting_divisor(instruction) ||
            !allows(instruction, LLVMFastMathAllowReciprocal) ||
            ir_is_kind(ir_element_type(LLVMTypeOf(instruction)), LLVMHalfTypeKind))
            continue;
        LLVMPositionBuilderBefore(ir->builder, instruction);
        multiply_by_reciprocal(ir, instruction);
    }
    IR_EACH_IN_FUNCTION (instruction, function) {
        if (adds_constant_freely(instruction))
            combine_constants(ir, instruction);
        else
            fold_test_for_nan(ir, instruction);
    }
    IR_EACH_IN_FUNCTION (instruction, function) {
        if (!may_be_contracted(instruction) || !can_fuse(ir, LLVMTypeOf(instruction)))
            continue;
        LLVMPositionBuilderBefore(ir->builder, instruction);
        contract(ir, instruction);
    }
}

// Operations with several right results

// Of two zeros, llvm.minnum and llvm.maxnum may give either. This gives the second, unless
// the CPU has an instruction for which the negative one is less.
static LLVMValueRef choose(ir_unit *ir, LLVMValueRef call, LLVMRealPredicate prefers_first)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1);
    if (ir->cpu->set->has_minimum_number)
        return ir_combine(ir, prefers_first == LLVMRealOLT ? "llvm.minimumnum" : "llvm.maximumnum",
                          a, b);
    LLVMValueRef ordered =
        LLVMBuildSelect(builder, LLVMBuildFCmp(builder, prefers_first, a, b, ""), a, b, "");
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, b, b, ""), a, ordered, "");
}

// A number beyond the type's range, or a NaN, gives the least integer, as x86's instruction does.
static LLVMValueRef to_signed(ir_unit *ir, LLVMValueRef real, LLVMTypeRef integer, unsigned bits)
{
    LLVMTypeRef type = LLVMTypeOf(real);
    LLVMValueRef magnitude = ir_call(ir, ir_intrinsic(ir, "llvm.fabs", &type, 1), &real);
    LLVMValueRef fits = LLVMBuildFCmp(ir->builder, LLVMRealOLT, magnitude,
                                      LLVMConstReal(type, ldexp(1, (int)bits - 1)), "");
    return LLVMBuildSelect(ir->builder, fits, LLVMBuildFPToSI(ir->builder, real, integer, ""),
                           ir_integer(integer, bits == 32 ? INT32_MIN : INT64_MIN), "");
}

// Out of range, LLVM's conversions give one value in lanes, another in scalar code and a third when
// they are folded. These wrap round, as programs that convert -1.0f to a `uint` expect.
static LLVMValueRef convert(ir_unit *ir, LLVMValueRef conversion)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMTypeRef wanted = LLVMTypeOf(conversion);
    unsigned bits = LLVMGetIntTypeWidth(ir_element_type(wanted)), wide_bits = bits <= 32 ? 32 : 64;
    LLVMTypeRef wide = ir_with_element(wanted, LLVMIntTypeInContext(ir->context, wide_bits));
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    if (ir_is_kind(ir_element_type(LLVMTypeOf(real)), LLVMHalfTypeKind))
        real = LLVMBuildFPExt(builder, real,
                              ir_with_element(wanted, LLVMFloatTypeInContext(ir->context)), "");
    bool is_signed = LLVMIsAFPToSIInst(conversion) || ir_calls(conversion, "llvm.fptosi.sat.");
    if (is_signed || bits < wide_bits)
        return LLVMBuildIntCast2(builder, to_signed(ir, real, wide, wide_bits), wanted, true, "");

    LLVMValueRef half_range = LLVMConstReal(LLVMTypeOf(real), ldexp(1, (int)wide_bits - 1));
    LLVMValueRef is_high = LLVMBuildFCmp(builder, LLVMRealOGE, real, half_range, "");
    real =
        LLVMBuildSelect(builder, is_high, LLVMBuildFSub(builder, real, half_range, ""), real, "");
    LLVMValueRef top_bit = LLVMBuildShl(builder, LLVMBuildZExt(builder, is_high, wide, ""),
                                        ir_integer(wide, wide_bits - 1), "");
    return LLVMBuildZExtOrBitCast(
        builder, LLVMBuildXor(builder, to_signed(ir, real, wide, wide_bits), top_bit, ""), wanted,
        "");
}

// The library freezes its conversions, and but for convert_T discards any that is out of range.
static bool may_be_out_of_range(LLVMValueRef conversion)
{
    const char *name = ir_name(ir_function_of(conversion));
    LLVMValueRef user = ir_only_user(conversion);
    return !user || !LLVMIsAFreezeInst(user) || (strstr(name, "convert_") && !strstr(name, "_sat"));
}

// Returns the instruction's replacement, or NULL if it has only one result as it is.
static LLVMValueRef pin_down(ir_unit *ir, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(ir->builder, instruction);
    if (ir_calls(instruction, "llvm.fmuladd."))
        return multiply_add(ir, LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1),
                            LLVMGetOperand(instruction, 2));
    if (ir_calls(instruction, "llvm.minnum."))
        return choose(ir, instruction, LLVMRealOLT);
    if (ir_calls(instruction, "llvm.maxnum."))
        return choose(ir, instruction, LLVMRealOGT);
    // These are the source's casts, which the front end keeps from being folded in this way.
    if (ir_calls(instruction, "llvm.fptosi.sat.") || ir_calls(instruction, "llvm.fptoui.sat."))
        return convert(ir, instruction);
    if ((LLVMIsAFPToSIInst(instruction) || LLVMIsAFPToUIInst(instruction)) &&
        may_be_out_of_range(instruction))
        return convert(ir, instruction);
    return NULL;
}

// `subject` is a function or a call.
static void forget_excluded_classes(LLVMValueRef subject, unsigned parameters)
{
    for (unsigned index = LLVMAttributeReturnIndex; index <= parameters; index++)
        ir_remove_attribute(subject, index, "nofpclass");
}

static void withdraw_liberties(LLVMValueRef function)
{
    static const char *const attributes[] = {
        "approx-func-fp-math", "less-precise-fpmad",      "no-infs-fp-math",
        "no-nans-fp-math",     "no-signed-zeros-fp-math", "unsafe-fp-math",
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, attributes[i],
                                         strlen(attributes[i]));
    forget_excluded_classes(function, LLVMCountParams(function));
    IR_EACH_IN_FUNCTION (instruction, function) {
        if (LLVMCanValueUseFastMathFlags(instruction))
            bridge_drop_fast_math_flags(instruction);
        if (LLVMIsACallInst(instruction))
            forget_excluded_classes(instruction, ir_input_count(instruction));
    }
}

void floating_point_settle(ir_unit *ir, uint32_t options)
{
    ir->flushes_denormals = options & OPTION_FLUSH_DENORMALS;
    IR_EACH_FUNCTION (function, ir->module) {
        if (!(options & OPTION_NO_OPTIMISATION))
            take_liberties(ir, function);
        IR_EACH_IN_FUNCTION (instruction, function) {
            LLVMValueRef replacement = pin_down(ir, instruction);
            if (replacement)
                ir_replace(instruction, replacement);
        }
        withdraw_liberties(function);
        ir_describe_denormals(ir, function);
    }
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}
