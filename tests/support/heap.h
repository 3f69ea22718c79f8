// What this process has taken from malloc.
#pragma once

#include <malloc.h>

// mallinfo2 would need glibc 2.33, and no test's heap outgrows an int.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static inline struct mallinfo heap_usage(void)
{
    return mallinfo();
}
#pragma GCC diagnostic pop
