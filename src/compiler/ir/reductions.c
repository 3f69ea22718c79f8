#include "compiler/ir/reductions.h"

#include "base/numbers.h"

static const reduction reductions[] = {
    {LLVMAtomicRMWBinOpAdd, "llvm.vector.reduce.add", false, false},
    {LLVMAtomicRMWBinOpAnd, "llvm.vector.reduce.and", true, false},
    {LLVMAtomicRMWBinOpOr, "llvm.vector.reduce.or", false, false},
    {LLVMAtomicRMWBinOpXor, "llvm.vector.reduce.xor", false, false},
    {LLVMAtomicRMWBinOpMax, "llvm.vector.reduce.smax", false, true},
    {LLVMAtomicRMWBinOpMin, "llvm.vector.reduce.smin", true, true},
    {LLVMAtomicRMWBinOpUMax, "llvm.vector.reduce.umax", false, false},
    {LLVMAtomicRMWBinOpUMin, "llvm.vector.reduce.umin", true, false},
};

const reduction *reduction_of(LLVMValueRef update)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    for (unsigned i = 0; i < COUNT_OF(reductions); i++)
        if (reductions[i].merge ==
            (operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation))
            return &reductions[i];
    return NULL;
}

LLVMValueRef reduction_neutral(const reduction *operation, LLVMTypeRef integer)
{
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(integer) - 1);
    return ir_integer(integer, (int64_t)((operation->neutral_ones ? UINT64_MAX : 0) ^
                                         (operation->neutral_flips_sign ? sign : 0)));
}
