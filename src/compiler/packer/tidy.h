// Readies the module of one library file for linking, and optimises it lightly.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

void tidy_module(LLVMModuleRef module);

// Passes are named as for `opt -passes`.
void tidy_run_passes(LLVMModuleRef module, const char *passes);
bool tidy_is_static(LLVMValueRef global);
