// Whether a kernel's groups may wait for each other, as they do in a barrier across the NDRange.
#pragma once

#include "compiler/lower/item.h"

// True if some loop could be watching global memory for another group's store. It errs towards
// true, which only costs the launch its larger chunks.
bool waits_across_groups(const item *work);
