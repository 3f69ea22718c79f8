// Works round a fault in LLVM 22. Where the CPU has instructions for the least and the greatest of
// two numbers, it uses them for `x < y ? x : y`, though they tell the two zeros apart and that
// comparison does not.
#pragma once

#include "compiler/ir/ir.h"

void selects_keep_exact(ir_unit *ir);
