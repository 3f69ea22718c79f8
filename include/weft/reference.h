// Code for the reference executor (VARIANT_REFERENCE).
//
// It exports WEFT_INFO_SYMBOL, whose `scratch_item_bytes` is the stack that an item's variables
// need, and WEFT_ITEM_SYMBOL, which runs one work-item after another and never returns. That
// function has a pointer parameter for each of the kernel's: the kernel's own pointer or sampler,
// or the address of a value.
//
// The primitives of kernels/primitives.h are imports. Variables in local memory are static, so only
// one group may run at a time.
#pragma once

#define WEFT_ITEM_SYMBOL "weft_item"
// The import that it calls after each item. When that returns, the next item's ids are in force.
#define WEFT_RETURN_SYMBOL "weft_item_returns"

// Under -g it also exports these arrays of three 64-bit numbers. They are for debuggers, and the
// runtime keeps the running item's ids in them.
#define WEFT_ID_SYMBOLS {"weft_global_id", "weft_local_id", "weft_group_id"}
