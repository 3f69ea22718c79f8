// The built-in library: kernels/, compiled when Weft is built and embedded in the compiler.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

// Whether the library has a function of this (mangled) name.
bool library_defines(const char *name);

// Defines the built-ins that the module declares and uses, and those that they call in turn, as
// internal functions. They take the module's triple and data layout, and the C calling convention.
// What the library lacks, such as the functions of kernels/primitives.h, stays declared.
void library_link(LLVMModuleRef module);
