// A work-group as a flat row of items, for built-ins in which they cooperate.
#pragma once

#include "primitives.h"

static inline size_t items_in_group(void)
{
    return __weft_local_size(0) * __weft_local_size(1) * __weft_local_size(2);
}

static inline size_t item_at(size_t x, size_t y, size_t z)
{
    return (z * __weft_local_size(1) + y) * __weft_local_size(0) + x;
}

static inline size_t item_in_group(void)
{
    return item_at(__weft_local_id(0), __weft_local_id(1), __weft_local_id(2));
}

// Stands for the declaration of a `local` variable, which OpenCL C allows only in kernels. The
// packer replaces each call with a variable of its own, so `bytes` must be a constant.
__local void *__weft_local_variable(size_t bytes);
