#include "compiler/ir/evolution_bridge.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

struct evolution {
    explicit evolution(Function &function)
        : library(function.getParent()->getTargetTriple()), functions(library),
          assumptions(function), dominators(function), loops(dominators),
          values(function, functions, assumptions, dominators, loops)
    {
    }

    TargetLibraryInfoImpl library;
    TargetLibraryInfo functions;
    AssumptionCache assumptions;
    DominatorTree dominators;
    LoopInfo loops;
    ScalarEvolution values;
};

evolution *evolution_open(LLVMValueRef function)
{
    return new evolution(*unwrap<Function>(function));
}

void evolution_close(evolution *analysis)
{
    delete analysis;
}

uint64_t evolution_most_trips(evolution *analysis, LLVMBasicBlockRef header)
{
    const Loop *loop = analysis->loops.getLoopFor(unwrap(header));
    const auto *repeats =
        dyn_cast<SCEVConstant>(analysis->values.getConstantMaxBackedgeTakenCount(loop));
    return repeats ? repeats->getAPInt().getLimitedValue(UINT64_MAX - 1) + 1 : UINT64_MAX;
}

LLVMValueRef evolution_build_repeats(evolution *analysis, LLVMBasicBlockRef header,
                                     LLVMValueRef *fails)
{
    const Loop *loop = analysis->loops.getLoopFor(unwrap(header));
    SmallVector<const SCEVPredicate *> assumptions;
    const SCEV *repeats = analysis->values.getBackedgeTakenCount(loop);
    if (fails && isa<SCEVCouldNotCompute>(repeats))
        repeats = analysis->values.getPredicatedBackedgeTakenCount(loop, assumptions);
    Instruction *place = loop->getLoopPreheader()->getTerminator();
    SCEVExpander expander(analysis->values, "repeats");
    if (isa<SCEVCouldNotCompute>(repeats) || !expander.isSafeToExpandAt(repeats, place))
        return nullptr;
    if (fails) {
        const SCEVUnionPredicate all(assumptions, analysis->values);
        *fails = wrap(expander.expandCodeForPredicate(&all, place));
    }
    return wrap(expander.expandCodeFor(repeats, nullptr, place));
}

uint64_t evolution_greatest(evolution *analysis, LLVMValueRef integer)
{
    ScalarEvolution &values = analysis->values;
    return values.getUnsignedRangeMax(values.getSCEV(unwrap(integer))).getZExtValue();
}
