// Estimates how much work a launch has, to say whether quick code will do for it.
#pragma once

#include "compiler/lower/item.h"

// Whether the launch runs each of the kernel's instructions fewer than VARIANT_QUICK_RUNS times on
// average. A loop whose length does not follow from `range` and `arguments` counts as endless.
bool workload_is_small(const item *work, const variant_range *range, byte_span arguments);
