// A loop that carries 64-bit indices or pointers gets a copy in front that carries 32-bit ones.
// That runs while all of them are small, and leaves the remaining iterations to the original.
#pragma once

#include "compiler/ir/cfg.h"

// Returns false, having changed nothing, unless one iteration on small values cannot pass 32 bits.
bool narrow_loop(ir_unit *ir, const cfg *graph, const cfg_loop *loop);
