// Tells the accesses that poll from other volatile and atomic ones.
//
// An access polls if whether a loop around it ends may depend on its result: the loop may then be
// waiting for another item. A loop that only retries a compare-and-swap waits for nobody.
#pragma once

#include "compiler/lower/item.h"

// Tags those that do not poll, so that ir_polls is false of them. Runs before lower_locals.
void polling_mark(const item *work);
// Makes the relaxed atomics on what may be a lock or a flag acquire and release. OpenCL C 1.x has
// no others, and kernels build locks from them without fences. Runs after polling_mark.
void polling_order_locks(const item *work);
