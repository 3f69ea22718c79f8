#include "compiler/ir/bridge.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IR/VectorTypeUtils.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

bool bridge_is_speculatable(LLVMValueRef instruction)
{
    return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

bool bridge_has_effects(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

bool bridge_reads_memory(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayReadFromMemory();
}

// It only matters for pointers.
static const DataLayout &any_layout()
{
    static const DataLayout layout;
    return layout;
}

static KnownBits known_bits(LLVMValueRef integer)
{
    return computeKnownBits(unwrap(integer), any_layout());
}

unsigned bridge_trailing_zeros(LLVMValueRef value)
{
    return known_bits(value).countMinTrailingZeros();
}

uint64_t bridge_possible_bits(LLVMValueRef value)
{
    return known_bits(value).getMaxValue().getZExtValue();
}

bool bridge_fits_31_bits(LLVMValueRef value)
{
    return known_bits(value).countMaxActiveBits() <= 31;
}

unsigned bridge_sign_bits(LLVMValueRef value)
{
    return ComputeNumSignBits(unwrap(value), any_layout());
}

LLVMValueRef bridge_fold(LLVMValueRef value)
{
    auto *instruction = dyn_cast<Instruction>(unwrap(value));
    Constant *folded = instruction ? ConstantFoldInstruction(instruction, any_layout()) : nullptr;
    return folded ? wrap(folded) : value;
}

void bridge_copy_flags(LLVMValueRef to, LLVMValueRef from)
{
    if (auto *instruction = dyn_cast<Instruction>(unwrap(to)))
        instruction->copyIRFlags(unwrap(from));
}

void bridge_drop_poison_flags(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->dropPoisonGeneratingAnnotations();
}

void bridge_drop_fast_math_flags(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->copyFastMathFlags(FastMathFlags());
}

bool bridge_intrinsic_widens(LLVMValueRef call)
{
    return isTriviallyVectorizable(unwrap<CallInst>(call)->getIntrinsicID());
}

bool bridge_operand_stays_scalar(LLVMValueRef call, unsigned index)
{
    return isVectorIntrinsicWithScalarOpAtArg(unwrap<CallInst>(call)->getIntrinsicID(), index,
                                              nullptr);
}

LLVMValueRef bridge_widen_intrinsic(LLVMValueRef call, unsigned width)
{
    if (!bridge_intrinsic_widens(call))
        return nullptr;
    auto *scalar = unwrap<CallInst>(call);
    Intrinsic::ID id = scalar->getIntrinsicID();
    SmallVector<Type *> overloads;
    int field = 0;
    Type *result = scalar->getType();
    for (Type *type : getContainedTypes(result))
        if (result->isStructTy()
                ? isVectorIntrinsicWithStructReturnOverloadAtField(id, field++, nullptr)
                : isVectorIntrinsicWithOverloadTypeAtArg(id, -1, nullptr))
            overloads.push_back(FixedVectorType::get(type, width));
    for (unsigned i = 0; i < scalar->arg_size(); i++) {
        Type *type = scalar->getArgOperand(i)->getType();
        if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(i), nullptr))
            overloads.push_back(
                bridge_operand_stays_scalar(call, i) ? type : FixedVectorType::get(type, width));
    }
    return wrap(Intrinsic::getOrInsertDeclaration(scalar->getModule(), id, overloads));
}

LLVMBasicBlockRef bridge_split_block(LLVMValueRef instruction)
{
    auto *first = unwrap<Instruction>(instruction);
    return wrap(first->getParent()->splitBasicBlock(first));
}

LLVMValueRef bridge_clone_function(LLVMValueRef function)
{
    ValueToValueMapTy values;
    return wrap(CloneFunction(unwrap<Function>(function), values));
}

void bridge_expand_constant_users(LLVMValueRef global)
{
    convertUsersOfConstantsToInstructions({unwrap<Constant>(global)});
}

void bridge_keep_vectors_fixed(LLVMValueRef function)
{
    DominatorTree dominators(*unwrap<Function>(function));
    LoopInfo loops(dominators);
    for (Loop *loop : loops.getLoopsInPreorder())
        addStringMetadataToLoop(loop, "llvm.loop.vectorize.scalable.enable", 0);
}

void bridge_unlock_atomic(LLVMValueRef instruction)
{
    if (auto *update = dyn_cast<AtomicRMWInst>(unwrap(instruction)))
        lowerAtomicRMWInst(update);
    else
        lowerAtomicCmpXchgInst(unwrap<AtomicCmpXchgInst>(instruction));
}

void bridge_set_default(const char *option, unsigned value)
{
    llvm::cl::Option *found = llvm::cl::getRegisteredOptions().lookup(option);
    static_cast<llvm::cl::opt<unsigned> *>(found)->setInitialValue(value);
}
