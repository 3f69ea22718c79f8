// Keeps LLVM's time in proportion to a function's length. Short functions are left as they are.
#pragma once

#include "compiler/ir/ir.h"

// InstCombine walks all uses of a private array each time it rewrites one, so this gives the
// constant steps from a much used array their canonical form beforehand.
void long_code_simplify_steps(ir_unit *ir);

// The rest must come after the last optimisation, which would undo them.

// The code generator starts a function afresh each time it has turned a masked access that the CPU
// lacks into branches. Where there are many, this makes them calls of a function for each type.
void long_code_share_masked_accesses(ir_unit *ir);

// Instruction selection, scheduling and the splitting of live ranges all take more than linear
// time in a block's length, so long blocks are cut into pieces.
void long_code_cut_blocks(ir_unit *ir);

// Liveness and register allocation take time for each value in each block that it lives through.
// Where a great many values live through a great many blocks, this spills them beforehand.
void long_code_spill_values(ir_unit *ir);
