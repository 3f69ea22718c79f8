// Row-wise accesses: a loop in which each item moves along its own row, in either direction.
//
// Across lanes such an access is a gather or a scatter. Unrolled, the loop touches a run of
// elements for each lane, which the vectoriser moves whole and transposes.
#pragma once

#include "compiler/shape/shape.h"

// Whether an access that lanes would gather or scatter is row-wise, in a loop that can be unrolled.
bool row_wise_includes(const shapes *known, LLVMValueRef access);

// By block index, whether it is in a loop that fills a row of results, each independent of the
// others. If the items run one at a time, such a loop's iterations fill the lanes instead.
const bool *row_wise_find_maps(const shapes *known);

// Returns the graph of a copy of the function with those loops unrolled, or NULL if it has none.
const cfg *row_wise_unroll(ir_unit *ir, const shapes *known);
