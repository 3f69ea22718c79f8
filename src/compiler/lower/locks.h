// OpenCL C 1.x has only relaxed atomics, yet kernels build locks and flags from them without
// fences, and those work on x86 and on GPUs.
#pragma once

#include "compiler/lower/item.h"

// Makes the accesses to what may be a lock or a flag acquire and release. Runs after polling_mark.
void locks_order(const item *work);
