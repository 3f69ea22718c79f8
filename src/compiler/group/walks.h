// Walks: loops in which each item reads its own row, one element after another.
//
// Across lanes such a load is a gather. Unrolled, the loop reads a run of elements for each lane,
// which the vectoriser loads whole and transposes.
#pragma once

#include "compiler/shape/shape.h"

// Whether a load that lanes would gather is part of a walk that can be unrolled.
bool walks_includes(const shapes *known, LLVMValueRef load);

// Whether a block is a loop that only maps elements to elements, which LLVM vectorises by itself.
bool walks_suit_one_item(const shapes *known, const cfg_block *body);

// Returns the graph of a copy of the function with its walks unrolled, or NULL if it has none.
const cfg *walks_unroll(ir_unit *ir, const shapes *known);
