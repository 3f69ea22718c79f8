// Chooses shorter forms of math functions for programs built with -cl-unsafe-math-optimizations.
//
// The choice rests on the program alone, never on a launch, so every variant gives the same bits.
#pragma once

#include <llvm-c/Types.h>

// Runs before the library is linked.
void lower_math_forms(LLVMModuleRef module);
