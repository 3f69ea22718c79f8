// Address space qualifier functions. All spaces are one flat memory, so only its address tells
// where a generic pointer came from.
#include "overloads.h"
#include "primitives.h"

// Clang turns to_global, to_local and to_private into calls of these.

__global void *__to_global(__generic void *p)
{
    return __weft_is_local(p) || __weft_is_private(p) ? NULL : (__global void *)p;
}

__local void *__to_local(__generic void *p)
{
    return __weft_is_local(p) ? (__local void *)p : NULL;
}

__private void *__to_private(__generic void *p)
{
    return __weft_is_private(p) ? (__private void *)p : NULL;
}

OVERLOAD cl_mem_fence_flags get_fence(const __generic void *p)
{
    return __weft_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

OVERLOAD cl_mem_fence_flags get_fence(__generic void *p)
{
    return get_fence((const __generic void *)p);
}
