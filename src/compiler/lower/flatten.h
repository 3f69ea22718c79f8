// Makes a kernel that is to be checked one function, in which each pointer can be followed back to
// its object. Nothing here optimises: that would take a bad access for impossible.
#pragma once

#include "compiler/ir/ir.h"

// Runs before the built-ins are linked. All of the program's own functions will be inlined.
void flatten_mark_program(ir_unit *ir);

// Inlines those, and the built-ins that take a pointer or wait at a barrier. Scalar variables
// become values, which start as zero.
void flatten_kernel(ir_unit *ir, LLVMValueRef kernel);
