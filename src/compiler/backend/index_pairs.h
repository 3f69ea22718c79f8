// A gather or scatter that is made of scalar accesses is bound by moving its indices out of their
// vector. One move can take two 32-bit indices, which saves a quarter of the time.
#pragma once

#include "compiler/ir/ir.h"

// Must come after the last optimisation, since it hides the indices from LLVM.
void index_pairs_extract(ir_unit *ir);
