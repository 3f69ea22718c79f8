// Reorders a long block so that fewer of its values are alive at once.
//
// A tiled matrix product updates all its sums for one step, and then all for the next. With more
// sums than registers, each update then costs a load and a store. Taken in batches, a few sums go
// through all the steps before the next few start. No operation changes, so no result does.
#pragma once

#include "compiler/shape/shape.h"

// Returns `code` with its longest block reordered, `size` results at a time. Empty if that block
// does not have more results than that.
ir_values batches_order(const shapes *known, const ir_values *code, unsigned size);

// Puts the function's instructions in that order.
void batches_apply(const ir_values *order);
