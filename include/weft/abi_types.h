// Fixed-width types for records that both C and OpenCL C read.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef uint weft_u32;
typedef ulong weft_u64;
#define WEFT_GLOBAL __global
#else
#include <stdint.h>
typedef uint32_t weft_u32;
typedef uint64_t weft_u64;
#define WEFT_GLOBAL
#endif
