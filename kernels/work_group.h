// A work-group as a flat row of items, for built-ins in which they cooperate.
#pragma once

#include "primitives.h"

static inline size_t items_in_group(void)
{
    return __weft_local_size(0) * __weft_local_size(1) * __weft_local_size(2);
}

static inline size_t item_in_group(void)
{
    size_t row = __weft_local_id(2) * __weft_local_size(1) + __weft_local_id(1);
    return row * __weft_local_size(0) + __weft_local_id(0);
}
