// The math functions that are a few operations on whole vectors, in every precision.

#include "overloads.h"
#include "primitives.h"

#define MAGNITUDE(x) __builtin_elementwise_abs(x)
#define WITH_SIGN_OF(x, source) __builtin_elementwise_copysign(x, source)

#define DEFINE_OPERATION_1(T, n, name, operation)    \
    OVERLOAD T##n name(T##n x)                       \
    {                                                \
        return __builtin_elementwise_##operation(x); \
    }

#define DEFINE_OPERATION_2(T, n, name, operation)       \
    OVERLOAD T##n name(T##n x, T##n y)                  \
    {                                                   \
        return __builtin_elementwise_##operation(x, y); \
    }

EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, fabs, abs)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, sqrt, sqrt)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, ceil, ceil)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, floor, floor)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, trunc, trunc)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, round, round)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_1, rint, rint)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_2, copysign, copysign)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_2, fmax, maxnum)
EACH_FLOAT(EACH_SIZE, DEFINE_OPERATION_2, fmin, minnum)

#define DEFINE_SCALAR_BOUNDS(T)          \
    VECTORISE_SCALAR_LAST(T, fmax, T, T) \
    VECTORISE_SCALAR_LAST(T, fmin, T, T)
EACH_FLOAT(DEFINE_SCALAR_BOUNDS)

#define DEFINE_COMPARING(T, n)                                                                 \
    OVERLOAD T##n fdim(T##n x, T##n y)                                                         \
    {                                                                                          \
        return x <= y ? (T##n)0 : x - y;                                                       \
    }                                                                                          \
    OVERLOAD T##n maxmag(T##n x, T##n y)                                                       \
    {                                                                                          \
        return MAGNITUDE(x) > MAGNITUDE(y) ? x : MAGNITUDE(y) > MAGNITUDE(x) ? y : fmax(x, y); \
    }                                                                                          \
    OVERLOAD T##n minmag(T##n x, T##n y)                                                       \
    {                                                                                          \
        return MAGNITUDE(x) < MAGNITUDE(y) ? x : MAGNITUDE(y) < MAGNITUDE(x) ? y : fmin(x, y); \
    }
EACH_FLOAT(EACH_SIZE, DEFINE_COMPARING)

// The number `steps` places further from zero.
#define STEP(T, n, x, steps) AS(T##n, (SIGNED(T, n))(AS(SIGNED(T, n), x) + (SIGNED(T, n))(steps)))

#define DEFINE_FROM_BITS(T, n)                                                     \
    OVERLOAD T##n nextafter(T##n x, T##n y)                                        \
    {                                                                              \
        T##n moved = (x < y) == (x > (T)0) ? STEP(T, n, x, 1) : STEP(T, n, x, -1); \
        moved = x == (T)0 ? WITH_SIGN_OF(STEP(T, n, (T##n)0, 1), y) : moved;       \
        return x == y ? y : x != x || y != y ? x + y : moved;                      \
    }                                                                              \
    OVERLOAD T##n nan(UNSIGNED(T, n) code)                                         \
    {                                                                              \
        UNSIGNED(T, n) quiet = AS(UNSIGNED(T, n), (T##n)(T)__builtin_nanf(""));    \
        return MAGNITUDE(AS(T##n, (UNSIGNED(T, n))(quiet | code)));                \
    }
EACH_FLOAT(EACH_SIZE, DEFINE_FROM_BITS)

#define DEFINE_SPLITTING(space, T, n)                                                          \
    OVERLOAD T##n modf(T##n x, space T##n *whole)                                              \
    {                                                                                          \
        *whole = trunc(x);                                                                     \
        return WITH_SIGN_OF(x == trunc(x) ? (T##n)0 : x - trunc(x), x);                        \
    }                                                                                          \
    OVERLOAD T##n fract(T##n x, space T##n *whole)                                             \
    {                                                                                          \
        *whole = floor(x);                                                                     \
        T##n below_one = STEP(T, n, (T##n)1, -1), fraction = x - floor(x);                     \
        fraction = below_one < fraction ? below_one : fraction;                                \
        return x == (T)0 || MAGNITUDE(x) == (T)INFINITY ? WITH_SIGN_OF((T##n)0, x) : fraction; \
    }
#define DEFINE_SPLITTING_EVERYWHERE(T, n) EACH_WRITABLE_SPACE(DEFINE_SPLITTING, T, n)
EACH_FLOAT(EACH_SIZE, DEFINE_SPLITTING_EVERYWHERE)

// mad is fused where the CPU can, and fma everywhere.
#pragma OPENCL FP_CONTRACT ON
#define DEFINE_MAD(T, n)                      \
    OVERLOAD T##n mad(T##n a, T##n b, T##n c) \
    {                                         \
        return a * b + c;                     \
    }
EACH_FLOAT(EACH_SIZE, DEFINE_MAD)
#pragma OPENCL FP_CONTRACT OFF

#define DEFINE_FMA(T, n)                           \
    OVERLOAD T##n fma(T##n a, T##n b, T##n c)      \
    {                                              \
        return __builtin_elementwise_fma(a, b, c); \
    }
EACH_SIZE(double, DEFINE_FMA)

// a b + c in the next wider type W, where the product is exact. An inexact sum gets an odd last
// bit, after which rounding it again to the narrower type does no harm.
#define DEFINE_FMA_THROUGH(T, n, W)                                                    \
    HELPER T##n fma_through_wider(T##n a, T##n b, T##n c)                              \
    {                                                                                  \
        W##n product = CAST(W##n, n, a) * CAST(W##n, n, b), addend = CAST(W##n, n, c); \
        W##n sum = product + addend, added = sum - product;                            \
        W##n lost = (product - (sum - added)) + (addend - added);                      \
        W##n chopped = (lost < (W)0) == (sum < (W)0) ? sum : STEP(W, n, sum, -1);      \
        W##n odd = AS(W##n, AS(SIGNED(W, n), chopped) | 1);                            \
        return CAST(T##n, n, MAGNITUDE(lost) > (W)0 ? odd : sum);                      \
    }
EACH_SIZE(half, DEFINE_FMA_THROUGH, float)
EACH_SIZE(float, DEFINE_FMA_THROUGH, double)

#define DEFINE_NARROW_FMA(T, n, in_hardware)                                                  \
    OVERLOAD T##n fma(T##n a, T##n b, T##n c)                                                 \
    {                                                                                         \
        return in_hardware ? __builtin_elementwise_fma(a, b, c) : fma_through_wider(a, b, c); \
    }
EACH_SIZE(half, DEFINE_NARROW_FMA, false)
EACH_SIZE(float, DEFINE_NARROW_FMA, __weft_has_fma())
