#include "compiler/backend/index_pairs.h"

#include "compiler/ir/address.h"

static bool leads_to_step(LLVMValueRef value)
{
    IR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (address_is_step(user) ||
            ((LLVMIsASExtInst(user) || LLVMIsAZExtInst(user)) && leads_to_step(user)))
            return true;
    }
    return false;
}

static bool takes_index(const ir_unit *ir, LLVMValueRef value, int64_t *lane)
{
    return LLVMIsAExtractElementInst(value) && LLVMTypeOf(value) == ir->i32 &&
           ir_is_integer(LLVMGetOperand(value, 1), lane) && leads_to_step(value);
}

// The lanes of any other can be had without a move.
static bool is_computed_in_register(LLVMValueRef vector)
{
    return LLVMIsAInstruction(vector) && !LLVMIsALoadInst(vector) &&
           !LLVMIsAInsertElementInst(vector) && LLVMGetVectorSize(LLVMTypeOf(vector)) % 2 == 0;
}

static LLVMValueRef find_partner(const ir_unit *ir, LLVMValueRef index, int64_t lane)
{
    int64_t other;
    IR_EACH_USE (use, LLVMGetOperand(index, 0)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (takes_index(ir, user, &other) && other == (lane ^ 1) &&
            LLVMGetInstructionParent(user) == LLVMGetInstructionParent(index))
            return user;
    }
    return NULL;
}

// The old instructions are left without users.
static void extract_together(ir_unit *ir, LLVMValueRef first, int64_t lane, LLVMValueRef partner)
{
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef vector = LLVMGetOperand(first, 0);
    LLVMPositionBuilderBefore(builder, first);
    LLVMValueRef pairs = LLVMBuildBitCast(
        builder, vector, LLVMVectorType(ir->i64, LLVMGetVectorSize(LLVMTypeOf(vector)) / 2), "");
    LLVMValueRef pair = ir_opaque_copy(
        ir, LLVMBuildExtractElement(builder, pairs, ir_integer(ir->i32, lane / 2), ""), "=r,0");
    LLVMValueRef halves[2] = {pair, LLVMBuildAShr(builder, pair, ir_integer(ir->i64, 32), "")};
    LLVMReplaceAllUsesWith(first, LLVMBuildTrunc(builder, halves[lane & 1], ir->i32, ""));
    LLVMReplaceAllUsesWith(partner, LLVMBuildTrunc(builder, halves[~lane & 1], ir->i32, ""));
}

void index_pairs_extract(ir_unit *ir)
{
    IR_EACH_FUNCTION (function, ir->module)
        IR_EACH_IN_FUNCTION (index, function) {
            int64_t lane;
            if (!takes_index(ir, index, &lane) ||
                !is_computed_in_register(LLVMGetOperand(index, 0)))
                continue;
            LLVMValueRef partner = find_partner(ir, index, lane);
            if (partner)
                extract_together(ir, index, lane, partner);
        }
}
