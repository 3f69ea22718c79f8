// What lower/zeroing.h has a group do first. Every item must call these, with the same arguments.
#include "work_group.h"

void __weft_zero_local(__local uchar *start, size_t bytes)
{
    if (item_in_group() == 0)
        __builtin_memset(start, 0, bytes);
}

// `offset` is the argument's, in the argument block.
void __weft_zero_local_argument(__local uchar *start, size_t offset)
{
    const __global char *block = (const __global char *)__weft_launch()->arguments;
    __weft_zero_local(start, ((const __global weft_local_argument *)(block + offset))->bytes);
}

void __weft_await_zeros(void)
{
    __weft_barrier();
}
