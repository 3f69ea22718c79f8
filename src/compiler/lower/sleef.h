// The __weft_lanewise_ functions of the math library (kernels/math/real.h). Most become calls of
// SLEEF, whose symbols the module then imports. A few are single AVX-512 instructions.
//
// A scalar and a vector of any width go through the same code, so they give the same bits.
#pragma once

#include "compiler/ir/target.h"

#include <llvm-c/Types.h>

// Replaces every call of such a function, and removes its declaration. Runs after the vectoriser.
void lower_sleef_calls(LLVMModuleRef module, const target *cpu);
