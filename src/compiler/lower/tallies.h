// Tallies: buffers that a kernel only updates atomically, with one associative operation and
// without looking at the results, as a histogram does.
//
// Nothing in the launch can tell when such updates land. So each call of the entry point applies
// them to a copy of its own, without locks, and merges the copy into the buffer at its end. A
// call that has too few items to pay for that, or whose buffer is too large, uses the buffer.
#pragma once

#include "compiler/lower/item.h"

// Finds the tallies, gives each a copy in local memory, and lets their updates use either.
void tallies_lower(item *work);

// These build the code for the start and the end of the entry point. `parameters` are the item
// function's, of which only the launch, the argument block and local memory are used.
void tallies_open(const item *work, const LLVMValueRef *parameters, LLVMValueRef item_count);
void tallies_merge(const item *work, const LLVMValueRef *parameters);
