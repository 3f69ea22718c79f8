// Replaces the variadic printf of OpenCL C, which no C calling convention can express.
#pragma once

#include "compiler/ir/ir.h"

// Makes every printf call store its arguments in a private record and call the import of
// weft/printf.h. The new code uses the primitive __weft_launch.
void lower_printf(ir_unit *ir);
