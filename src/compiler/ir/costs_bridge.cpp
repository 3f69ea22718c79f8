#include "compiler/ir/costs_bridge.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

struct target_costs {
    TargetTransformInfo model;
};

target_costs *target_costs_open(LLVMTargetMachineRef machine, LLVMValueRef function)
{
    auto *llvm_machine = reinterpret_cast<TargetMachine *>(machine);
    return new target_costs{llvm_machine->getTargetTransformInfo(*unwrap<Function>(function))};
}

void target_costs_close(target_costs *costs)
{
    delete costs;
}

static InstructionCost cost_in_lanes(const TargetTransformInfo &model, const Instruction *scalar,
                                     unsigned width)
{
    constexpr auto kind = TargetTransformInfo::TCK_RecipThroughput;
    auto widen = [width](const Value *value) {
        return FixedVectorType::get(value->getType(), width);
    };
    unsigned opcode = scalar->getOpcode();
    if (isa<BinaryOperator>(scalar))
        return model.getArithmeticInstrCost(
            opcode, widen(scalar), kind, {},
            TargetTransformInfo::getOperandInfo(scalar->getOperand(1)));
    if (isa<CastInst>(scalar))
        return model.getCastInstrCost(opcode, widen(scalar), widen(scalar->getOperand(0)),
                                      TargetTransformInfo::CastContextHint::None, kind);
    if (const auto *comparison = dyn_cast<CmpInst>(scalar))
        return model.getCmpSelInstrCost(opcode, widen(scalar->getOperand(0)), widen(scalar),
                                        comparison->getPredicate(), kind);
    const auto *call = dyn_cast<IntrinsicInst>(scalar);
    if (!call || !isTriviallyVectorizable(call->getIntrinsicID()))
        return InstructionCost::getInvalid();
    SmallVector<Type *> types;
    for (unsigned i = 0; i < call->arg_size(); i++)
        types.push_back(isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), i, nullptr)
                            ? call->getArgOperand(i)->getType()
                            : widen(call->getArgOperand(i)));
    return model.getIntrinsicInstrCost({call->getIntrinsicID(), widen(scalar), types}, kind);
}

int target_costs_of(const target_costs *costs, LLVMValueRef instruction, unsigned width)
{
    const auto *scalar = unwrap<Instruction>(instruction);
    InstructionCost cost =
        width > 1
            ? cost_in_lanes(costs->model, scalar, width)
            : costs->model.getInstructionCost(scalar, TargetTransformInfo::TCK_RecipThroughput);
    return cost.isValid() ? static_cast<int>(cost.getValue()) : -1;
}
