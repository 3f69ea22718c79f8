// With SVE of 128 bits, LLVM gives fixed vectors to NEON, and so makes a branch for each lane of a
// gather, a scatter and most masked accesses. This moves those accesses to scalable types, whose
// length is known to be the same. It runs last: no other pass has to know of such types.
#pragma once

#include "compiler/ir/ir.h"

void scalable_accesses_make(ir_unit *ir);
