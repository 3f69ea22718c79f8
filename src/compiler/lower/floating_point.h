// Makes every choice that floating-point arithmetic leaves to a compiler, once.
//
// LLVM would make them differently in each variant of a kernel: it rounds the product in
// `a * b + c` when it knows both factors, and fuses it when it does not. This pass runs before any
// fact of a launch is known and before anything is inlined. Afterwards each operation has exactly
// one result, NaN signs and payloads aside, so later passes cannot change a kernel's bits.
#pragma once

#include "compiler/ir/ir.h"

// `options` are the program's option_flags. The built-in library must have been linked, and
// integer divisions made safe.
void floating_point_settle(ir_unit *ir, uint32_t options);
