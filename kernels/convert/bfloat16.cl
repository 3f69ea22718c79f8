// cl_intel_bfloat16_conversions. A bfloat16 is the upper half of a float, held in a ushort.
#include "overloads.h"

// Rounds to the nearest, and on a tie to the even one. A NaN stays one, whatever its low bits were.
#define DEFINE_CONVERSIONS(T, n)                                                              \
    OVERLOAD ushort##n intel_convert_bfloat16##n##_as_ushort##n(float##n x)                   \
    {                                                                                         \
        uint##n bits = AS(uint##n, x), upper = bits >> 16;                                    \
        uint##n rounded = (bits + 0x7fff + (upper & 1)) >> 16;                                \
        return CAST(ushort##n, n, (bits & 0x7fffffff) > 0x7f800000 ? upper | 0x40 : rounded); \
    }                                                                                         \
    OVERLOAD float##n intel_convert_as_bfloat16##n##_float##n(ushort##n x)                    \
    {                                                                                         \
        return AS(float##n, CAST(uint##n, n, x) << 16);                                       \
    }
EACH_SIZE(float, DEFINE_CONVERSIONS)
