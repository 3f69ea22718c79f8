// LLVM hoists every invariant load out of a loop. If there are more than the registers hold, they
// are copied to the stack, and the scheduler, short of registers, stops interleaving chains.
#pragma once

#include "compiler/ir/ir.h"

// Moves such loads back to their users. Runs after the last of LLVM's passes.
void hoisted_loads_sink(ir_unit *ir);
