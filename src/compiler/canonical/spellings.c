// Undoes some of LLVM's own canonical forms, which suit scalar code but hide what lanes need to
// see.
#include "compiler/canonical/canonical.h"

#include "compiler/ir/bridge.h"

enum {
    MAX_MERGED_DEPTH = 3
};

static bool is_index(const ir_unit *ir, LLVMValueRef value)
{
    return LLVMTypeOf(value) == ir->i32 || LLVMTypeOf(value) == ir->i64;
}

static void restore_maximum(ir_unit *ir, LLVMValueRef call)
{
    LLVMValueRef value = LLVMGetOperand(call, 0), least = LLVMGetOperand(call, 1);
    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMValueRef difference =
        LLVMBuildNUWSub(ir->builder, ir_combine(ir, "llvm.umax", value, least), least, "");
    LLVMSetNSW(difference, bridge_fits_31_bits(value));
    ir_replace(call, difference);
}

// The mask must clear some low bits, and keep all the others that the value may have.
static void restore_range(ir_unit *ir, LLVMValueRef test)
{
    LLVMIntPredicate holds = LLVMGetICmpPredicate(test);
    LLVMValueRef masked = LLVMGetOperand(test, 0);
    int64_t mask, first;
    if ((holds != LLVMIntEQ && holds != LLVMIntNE) || ir_opcode(masked) != LLVMAnd ||
        !is_index(ir, masked) || !ir_is_integer(LLVMGetOperand(masked, 1), &mask) ||
        !ir_is_integer(LLVMGetOperand(test, 1), &first))
        return;
    LLVMValueRef value = LLVMGetOperand(masked, 0);
    uint64_t length = (uint64_t)mask & -(uint64_t)mask;
    if (length < 2 || first & ~mask || bridge_possible_bits(value) & ~(mask | (length - 1)))
        return;
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMPositionBuilderBefore(ir->builder, test);
    value = LLVMBuildSub(ir->builder, value, ir_integer(type, first), "");
    ir_replace(test, LLVMBuildICmp(ir->builder, holds == LLVMIntEQ ? LLVMIntULT : LLVMIntUGE, value,
                                   ir_integer(type, (int64_t)length), ""));
}

// How the tests of two values combine into that of their bitwise or; zero if they do not.
static LLVMOpcode connective_of(LLVMIntPredicate holds, int64_t limit)
{
    if ((holds == LLVMIntEQ && limit == 0) || (holds == LLVMIntSGT && limit == -1) ||
        (holds == LLVMIntULT && limit > 0 && !(limit & (limit - 1))))
        return LLVMAnd;
    if ((holds == LLVMIntNE && limit == 0) || (holds == LLVMIntSLT && limit == 0) ||
        (holds == LLVMIntUGT && limit > 0 && !(limit & ((uint64_t)limit + 1))))
        return LLVMOr;
    return 0;
}

static LLVMValueRef test_each(ir_unit *ir, LLVMValueRef test, LLVMOpcode connective,
                              LLVMValueRef value, unsigned depth)
{
    if (depth == 0 || ir_opcode(value) != LLVMOr || LLVMGetIsDisjoint(value))
        return LLVMBuildICmp(ir->builder, LLVMGetICmpPredicate(test), value,
                             LLVMGetOperand(test, 1), "");
    LLVMValueRef first = test_each(ir, test, connective, LLVMGetOperand(value, 0), depth - 1);
    LLVMValueRef second = test_each(ir, test, connective, LLVMGetOperand(value, 1), depth - 1);
    return LLVMBuildBinOp(ir->builder, connective, first, second, "");
}

static void restore_tests(ir_unit *ir, LLVMValueRef test)
{
    int64_t limit;
    LLVMValueRef merged = LLVMGetOperand(test, 0);
    if (!is_index(ir, merged) || !ir_is_integer(LLVMGetOperand(test, 1), &limit))
        return;
    LLVMOpcode connective = connective_of(LLVMGetICmpPredicate(test), limit);
    LLVMPositionBuilderBefore(ir->builder, test);
    if (connective)
        ir_replace(test, test_each(ir, test, connective, merged, MAX_MERGED_DEPTH));
}

void canonical_guards(ir_unit *ir, LLVMValueRef function)
{
    IR_EACH_IN_FUNCTION (value, function) {
        if (LLVMIsAICmpInst(value) && ir_opcode(LLVMGetOperand(value, 0)) == LLVMOr)
            restore_tests(ir, value);
        else if (LLVMIsAICmpInst(value))
            restore_range(ir, value);
        else if (ir_calls(value, "llvm.usub.sat.") && is_index(ir, value))
            restore_maximum(ir, value);
    }
}

static bool moves_two_words(const ir_unit *ir, LLVMValueRef access)
{
    return ir_is_plain_access(access) && ir_accessed_type(access) == ir->i64 &&
           LLVMGetAlignment(access) == sizeof(uint32_t);
}

static LLVMValueRef in_place_of(const ir_unit *ir, LLVMValueRef whole, LLVMValueRef half)
{
    ir_set_metadata(ir, half, "alias.scope", ir_metadata(ir, whole, "alias.scope"));
    ir_set_metadata(ir, half, "noalias", ir_metadata(ir, whole, "noalias"));
    return half;
}

static void split(ir_unit *ir, LLVMValueRef access)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMPositionBuilderBefore(builder, access);
    LLVMValueRef loaded = ir_integer(ir->i64, 0);
    for (int64_t half = 0; half < 2; half++) {
        LLVMValueRef shift = ir_integer(ir->i64, 32 * half);
        LLVMValueRef place =
            ir_byte_offset(ir, ir_accessed_address(access), ir_integer(ir->i64, 4 * half));
        if (LLVMIsALoadInst(access)) {
            LLVMValueRef word =
                in_place_of(ir, access, LLVMBuildLoad2(builder, ir->i32, place, ""));
            word = LLVMBuildShl(builder, LLVMBuildZExt(builder, word, ir->i64, ""), shift, "");
            loaded = LLVMBuildOr(builder, word, loaded, "");
        } else {
            LLVMValueRef word = LLVMBuildLShr(builder, LLVMGetOperand(access, 0), shift, "");
            in_place_of(ir, access,
                        LLVMBuildStore(builder, LLVMBuildTrunc(builder, word, ir->i32, ""), place));
        }
    }
    if (LLVMIsALoadInst(access))
        LLVMReplaceAllUsesWith(access, loaded);
    LLVMInstructionEraseFromParent(access);
}

bool canonical_fields(item *work)
{
    bool changed = false;
    IR_EACH_IN_FUNCTION (access, work->function) {
        if (moves_two_words(work->ir, access)) {
            split(work->ir, access);
            changed = true;
        }
    }
    if (changed)
        ir_run_passes(work->ir, work->function, "sroa<modify-cfg>");
    return changed;
}
