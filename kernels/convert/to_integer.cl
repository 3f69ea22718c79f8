// Conversions to integer types.
#include "convert/conversion.h"

#define DEFINE_INTEGER_ROUNDING(mode, S, n, D)         \
    DEFINE_CONVERSION(S, n, D, mode, CAST(D##n, n, x)) \
    DEFINE_CONVERSION(S, n, D, _sat##mode, saturate_to_##D(x))

#define DEFINE_FROM_INTEGER(S, n, D)                                \
    HELPER D##n saturate_to_##D(S##n x)                             \
    {                                                               \
        if ((long)LEAST(S) < (long)LEAST(D))                        \
            x = __builtin_elementwise_max(x, (S##n)(S)LEAST(D));    \
        if ((ulong)GREATEST(S) > (ulong)GREATEST(D))                \
            x = __builtin_elementwise_min(x, (S##n)(S)GREATEST(D)); \
        return CAST(D##n, n, x);                                    \
    }                                                               \
    EACH_ROUNDING(DEFINE_INTEGER_ROUNDING, S, n, D)

// Truncates, and saturates. Where D's greatest value is no S, it rounds up to the first S that is
// out of range, so it cannot be clamped to.
#define DEFINE_FLOAT_SATURATION(S, n, D)                                                 \
    HELPER D##n saturate_to_##D(S##n x)                                                  \
    {                                                                                    \
        S##n least = (S)LEAST(D), greatest = (S)GREATEST(D);                             \
        if (LEAST(D) < 0)                                                                \
            x = x == x ? x : (S##n)0;                                                    \
        x = __builtin_elementwise_maximumnum(x, least);                                  \
        if (BITS(D) < DIGITS(S))                                                         \
            return CAST(D##n, n, __builtin_elementwise_minnum(x, greatest));             \
        return CONDITION_FOR(D, n, x < greatest) ? CAST(D##n, n, x) : (D##n)GREATEST(D); \
    }

// What to do before truncating.
#define ROUND(x) (x)
#define ROUND_rtz(x) (x)
#define ROUND_rte __builtin_elementwise_roundeven
#define ROUND_rtp __builtin_elementwise_ceil
#define ROUND_rtn __builtin_elementwise_floor

// W is the type to compute in.
#define DEFINE_FLOAT_ROUNDING(mode, S, n, D, W)                                    \
    DEFINE_CONVERSION(S, n, D, mode, CAST(D##n, n, ROUND##mode(CAST(W##n, n, x)))) \
    DEFINE_CONVERSION(S, n, D, _sat##mode, saturate_to_##D(ROUND##mode(CAST(W##n, n, x))))
#define DEFINE_FROM_FLOAT(S, n, D, W) EACH_ROUNDING(DEFINE_FLOAT_ROUNDING, S, n, D, W)

#define DEFINE_CONVERSIONS_TO(D)                    \
    EACH_INTEGER(EACH_SIZE, DEFINE_FROM_INTEGER, D) \
    EACH_SIZE(float, DEFINE_FLOAT_SATURATION, D)    \
    EACH_SIZE(double, DEFINE_FLOAT_SATURATION, D)   \
    EACH_SIZE(half, DEFINE_FROM_FLOAT, D, float)    \
    EACH_SIZE(float, DEFINE_FROM_FLOAT, D, float)   \
    EACH_SIZE(double, DEFINE_FROM_FLOAT, D, double)

// A list of types cannot be used inside itself.
DEFINE_CONVERSIONS_TO(char)
DEFINE_CONVERSIONS_TO(uchar)
DEFINE_CONVERSIONS_TO(short)
DEFINE_CONVERSIONS_TO(ushort)
DEFINE_CONVERSIONS_TO(int)
DEFINE_CONVERSIONS_TO(uint)
DEFINE_CONVERSIONS_TO(long)
DEFINE_CONVERSIONS_TO(ulong)
