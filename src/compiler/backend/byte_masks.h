// Works round a fault in LLVM 22's AVX-512 code generator. A masked access of eight bytes uses a
// 16-lane instruction, and a move between mask registers clears the mask's upper half. The register
// allocator may take that move for a plain copy and fold it into a spill, which leaves eight
// stray lanes active. tests/miscompiles/masks.c shows it.
#pragma once

#include "compiler/ir/ir.h"

// Widens such accesses itself, by way of a general register. Must come after the last optimisation.
void byte_masks_widen(ir_unit *ir);
