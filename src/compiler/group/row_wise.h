// Row-wise accesses: a loop in which each item moves along its own row, in either direction.
//
// Across lanes such an access is a gather or a scatter. Unrolled, the loop touches a run of
// elements for each lane, which the vectoriser moves whole and transposes.
#pragma once

#include "compiler/shape/shape.h"

// Whether an access that lanes would gather or scatter is row-wise, in a loop that can be unrolled.
bool row_wise_includes(const shapes *known, LLVMValueRef access);

// Whether a block is a loop that only maps elements to elements, which LLVM vectorises by itself.
bool row_wise_suits_one_item(const shapes *known, const cfg_block *body);

// Returns the graph of a copy of the function with those loops unrolled, or NULL if it has none.
const cfg *row_wise_unroll(ir_unit *ir, const shapes *known);
