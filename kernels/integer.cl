// Integer functions.
#include "bounds.h"

#define DEFINE_BOUNDS(T, n)                          \
    OVERLOAD T##n min(T##n x, T##n y)                \
    {                                                \
        return __builtin_elementwise_min(x, y);      \
    }                                                \
    OVERLOAD T##n max(T##n x, T##n y)                \
    {                                                \
        return __builtin_elementwise_max(x, y);      \
    }                                                \
    OVERLOAD T##n clamp(T##n x, T##n low, T##n high) \
    {                                                \
        return min(max(x, low), high);               \
    }
EACH_INTEGER(EACH_SIZE, DEFINE_BOUNDS)
EACH_INTEGER(EACH_VECTOR_SIZE, DEFINE_SCALAR_BOUNDS)

#define DEFINE_ARITHMETIC(T, n)                                                               \
    OVERLOAD UNSIGNED(T, n) abs(T##n x)                                                       \
    {                                                                                         \
        return AS(UNSIGNED(T, n), (T##n)(x < (T)0 ? -x : x));                                 \
    }                                                                                         \
    OVERLOAD UNSIGNED(T, n) abs_diff(T##n x, T##n y)                                          \
    {                                                                                         \
        return AS(UNSIGNED(T, n),                                                             \
                  (T##n)(__builtin_elementwise_max(x, y) - __builtin_elementwise_min(x, y))); \
    }                                                                                         \
    OVERLOAD T##n add_sat(T##n x, T##n y)                                                     \
    {                                                                                         \
        return __builtin_elementwise_add_sat(x, y);                                           \
    }                                                                                         \
    OVERLOAD T##n sub_sat(T##n x, T##n y)                                                     \
    {                                                                                         \
        return __builtin_elementwise_sub_sat(x, y);                                           \
    }                                                                                         \
    OVERLOAD T##n hadd(T##n x, T##n y)                                                        \
    {                                                                                         \
        return (x & y) + ((x ^ y) >> 1);                                                      \
    }                                                                                         \
    OVERLOAD T##n rhadd(T##n x, T##n y)                                                       \
    {                                                                                         \
        return (x | y) - ((x ^ y) >> 1);                                                      \
    }
EACH_INTEGER(EACH_SIZE, DEFINE_ARITHMETIC)

#define DEFINE_BIT_FUNCTIONS(T, n)                           \
    OVERLOAD T##n clz(T##n x)                                \
    {                                                        \
        return __builtin_elementwise_clzg(x, (T##n)BITS(T)); \
    }                                                        \
    OVERLOAD T##n ctz(T##n x)                                \
    {                                                        \
        return __builtin_elementwise_ctzg(x, (T##n)BITS(T)); \
    }                                                        \
    OVERLOAD T##n popcount(T##n x)                           \
    {                                                        \
        return __builtin_elementwise_popcount(x);            \
    }                                                        \
    OVERLOAD T##n rotate(T##n x, T##n places)                \
    {                                                        \
        return __builtin_elementwise_fshl(x, x, places);     \
    }
EACH_INTEGER(EACH_SIZE, DEFINE_BIT_FUNCTIONS)

// W is twice as wide as T.
#define DEFINE_WIDENING(T, n, W)                                                \
    OVERLOAD W##n upsample(T##n high, UNSIGNED(T, n) low)                       \
    {                                                                           \
        return CAST(W##n, n, high) << BITS(T) | CAST(W##n, n, low);             \
    }                                                                           \
    OVERLOAD T##n mul_hi(T##n x, T##n y)                                        \
    {                                                                           \
        return CAST(T##n, n, (CAST(W##n, n, x) * CAST(W##n, n, y)) >> BITS(T)); \
    }                                                                           \
    OVERLOAD T##n mad_sat(T##n x, T##n y, T##n z)                               \
    {                                                                           \
        W##n sum = CAST(W##n, n, x) * CAST(W##n, n, y) + CAST(W##n, n, z);      \
        return CAST(T##n, n, clamp(sum, (W##n)LEAST(T), (W##n)GREATEST(T)));    \
    }
EACH_SIZE(char, DEFINE_WIDENING, short)
EACH_SIZE(uchar, DEFINE_WIDENING, ushort)
EACH_SIZE(short, DEFINE_WIDENING, int)
EACH_SIZE(ushort, DEFINE_WIDENING, uint)
EACH_SIZE(int, DEFINE_WIDENING, long)
EACH_SIZE(uint, DEFINE_WIDENING, ulong)

// No vector unit multiplies 128-bit numbers, so this is long multiplication of 32-bit digits. The
// upper digits carry the sign.
#define DEFINE_LONG_MUL_HI(T, n)                                        \
    OVERLOAD T##n mul_hi(T##n x, T##n y)                                \
    {                                                                   \
        T##n x_low = x & UINT_MAX, x_high = x >> 32;                    \
        T##n y_low = y & UINT_MAX, y_high = y >> 32;                    \
        T##n carry = AS(T##n, AS(ulong##n, x_low * y_low) >> 32);       \
        T##n middle = x_high * y_low + carry;                           \
        T##n other_middle = x_low * y_high + (middle & UINT_MAX);       \
        return x_high * y_high + (middle >> 32) + (other_middle >> 32); \
    }
EACH_SIZE(long, DEFINE_LONG_MUL_HI)
EACH_SIZE(ulong, DEFINE_LONG_MUL_HI)

#define DEFINE_LONG_MAD_SAT(T, n)                                           \
    OVERLOAD ulong##n mad_sat(ulong##n x, ulong##n y, ulong##n z)           \
    {                                                                       \
        return mul_hi(x, y) != 0 ? (ulong##n)ULONG_MAX : add_sat(x * y, z); \
    }                                                                       \
    OVERLOAD long##n mad_sat(long##n x, long##n y, long##n z)               \
    {                                                                       \
        long##n low = x * y + z;                                            \
        long##n high = mul_hi(x, y) + (z >> 63);                            \
        high = AS(ulong##n, low) < AS(ulong##n, z) ? high + 1 : high;       \
        return high == low >> 63 ? low : (high >> 63) ^ LONG_MAX;           \
    }
EACH_SIZE(long, DEFINE_LONG_MAD_SAT)

#define DEFINE_MAD_HI(T, n)                      \
    OVERLOAD T##n mad_hi(T##n x, T##n y, T##n z) \
    {                                            \
        return mul_hi(x, y) + z;                 \
    }
EACH_INTEGER(EACH_SIZE, DEFINE_MAD_HI)

// Operands beyond 24 bits give an implementation-defined result. Here it is the whole product,
// which keeps indices computed this way contiguous.
#define DEFINE_24_BIT(T, n)                     \
    OVERLOAD T##n mul24(T##n x, T##n y)         \
    {                                           \
        return x * y;                           \
    }                                           \
    OVERLOAD T##n mad24(T##n x, T##n y, T##n z) \
    {                                           \
        return x * y + z;                       \
    }
EACH_SIZE(int, DEFINE_24_BIT)
EACH_SIZE(uint, DEFINE_24_BIT)
