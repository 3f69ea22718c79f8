// What LLVM's model of the CPU says that an operation costs.
#pragma once

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct target_costs target_costs;

target_costs *target_costs_open(LLVMTargetMachineRef machine, LLVMValueRef function);
void target_costs_close(target_costs *costs);

// The reciprocal throughput of an arithmetic instruction, a cast, a comparison, a select or an
// intrinsic on `width` lanes, in units of one addition. With one lane it may have any type, and
// else only scalar ones. Negative if LLVM has no figure.
int target_costs_of(const target_costs *costs, LLVMValueRef instruction, unsigned width);

#ifdef __cplusplus
}
#endif
