// The checker's tests of what is no address: integer divisors, and the coordinates of texels.
// Weft makes both safe anyway, so the operation goes ahead after its report.
#pragma once

#include "compiler/lower/fault_calls.h"

// Runs on each function of the program, before lower_divisions replaces its divisors.
void operand_checks_mark(ir_unit *ir, LLVMValueRef function);

// Runs once those functions are inlined.
void operand_checks_insert(checker *pass);
