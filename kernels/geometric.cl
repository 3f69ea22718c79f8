// Geometric functions.
#include "overloads.h"

#define EACH_POINT_SIZE(T, M) M(T, ) M(T, 2) M(T, 3) M(T, 4)

// Not contracted, so that the cross product of a vector with itself is zero.
#define DEFINE_CROSS(T)                        \
    OVERLOAD T##3 cross(T##3 p, T##3 q)        \
    {                                          \
        return p.yzx * q.zxy - p.zxy * q.yzx;  \
    }                                          \
    OVERLOAD T##4 cross(T##4 p, T##4 q)        \
    {                                          \
        return (T##4)(cross(p.xyz, q.xyz), 0); \
    }
DEFINE_CROSS(float)
DEFINE_CROSS(double)

#pragma OPENCL FP_CONTRACT ON

#define PRODUCTS_(p, q) (p * q)
#define PRODUCTS_2(p, q) (p.x * q.x + p.y * q.y)
#define PRODUCTS_3(p, q) (PRODUCTS_2(p, q) + p.z * q.z)
#define PRODUCTS_4(p, q) (PRODUCTS_3(p, q) + p.w * q.w)

#define DEFINE_DOT(T, n)           \
    OVERLOAD T dot(T##n p, T##n q) \
    {                              \
        return PRODUCTS_##n(p, q); \
    }
EACH_POINT_SIZE(float, DEFINE_DOT)
EACH_POINT_SIZE(double, DEFINE_DOT)

// A sum of squares below SAFE_SQUARE may have lost digits to underflow, and ENLARGE cures that.
// SHRINK cures overflow, and goes no further so as not to lose the small components.
#define SAFE_SQUARE_float 0x1p-100f
#define ENLARGE_float 0x1p100f
#define SHRINK_float 0x1p-66f
#define SAFE_SQUARE_double 0x1p-900
#define ENLARGE_double 0x1p700
#define SHRINK_double 0x1p-514

// A branch that is almost never taken costs less than computing the sum twice.
#define NEEDS_RESCALING(T, square) \
    __builtin_expect((square < SAFE_SQUARE_##T) | (square == INFINITY), 0)

#define DEFINE_LENGTH(T, n)                                                                     \
    OVERLOAD T length(T##n p)                                                                   \
    {                                                                                           \
        T square = dot(p, p), unit = 1;                                                         \
        if (NEEDS_RESCALING(T, square)) {                                                       \
            p *= square < 1 ? ENLARGE_##T : SHRINK_##T;                                         \
            unit = square < 1 ? 1 / ENLARGE_##T : 1 / SHRINK_##T;                               \
            square = dot(p, p);                                                                 \
        }                                                                                       \
        return IF_SCALAR(n, __builtin_elementwise_abs(p), __builtin_elementwise_sqrt(square)) * \
               unit;                                                                            \
    }
#define DEFINE_DISTANCE(T, n)           \
    OVERLOAD T distance(T##n p, T##n q) \
    {                                   \
        return length(p - q);           \
    }
EACH_POINT_SIZE(float, DEFINE_LENGTH)
EACH_POINT_SIZE(double, DEFINE_LENGTH)
EACH_POINT_SIZE(float, DEFINE_DISTANCE)
EACH_POINT_SIZE(double, DEFINE_DISTANCE)

// Beside an infinite component, which counts as one, the finite ones count as zero. The zero vector
// stays as it is.
#define DEFINE_NORMALIZE(T, n)                                                        \
    OVERLOAD T##n normalize(T##n p)                                                   \
    {                                                                                 \
        T square = dot(p, p);                                                         \
        if (NEEDS_RESCALING(T, square)) {                                             \
            p *= square < 1 ? ENLARGE_##T : SHRINK_##T;                               \
            T##n size = __builtin_elementwise_abs(p) == INFINITY ? (T##n)1 : (T##n)0; \
            p = dot(size, size) > 0 ? __builtin_elementwise_copysign(size, p) : p;    \
            square = dot(p, p);                                                       \
            square = square == 0 ? 1 : square;                                        \
        }                                                                             \
        return p * (1 / __builtin_elementwise_sqrt(square));                          \
    }
EACH_POINT_SIZE(float, DEFINE_NORMALIZE)
EACH_POINT_SIZE(double, DEFINE_NORMALIZE)

#define DEFINE_FAST(T, n)                                        \
    OVERLOAD float fast_length(float##n p)                       \
    {                                                            \
        return __builtin_elementwise_sqrt(dot(p, p));            \
    }                                                            \
    OVERLOAD float fast_distance(float##n p, float##n q)         \
    {                                                            \
        return fast_length(p - q);                               \
    }                                                            \
    OVERLOAD float##n fast_normalize(float##n p)                 \
    {                                                            \
        float square = dot(p, p);                                \
        return p * half_rsqrt(square < FLT_MIN ? 1.0f : square); \
    }
EACH_POINT_SIZE(float, DEFINE_FAST)

// Squares of halves neither overflow nor underflow as floats.
#define WIDE(n, p) CAST(float##n, n, p)
#define DEFINE_HALF(T, n)                               \
    OVERLOAD half dot(half##n p, half##n q)             \
    {                                                   \
        return dot(WIDE(n, p), WIDE(n, q));             \
    }                                                   \
    OVERLOAD half length(half##n p)                     \
    {                                                   \
        return fast_length(WIDE(n, p));                 \
    }                                                   \
    OVERLOAD half distance(half##n p, half##n q)        \
    {                                                   \
        return fast_distance(WIDE(n, p), WIDE(n, q));   \
    }                                                   \
    OVERLOAD half##n normalize(half##n p)               \
    {                                                   \
        return CAST(half##n, n, normalize(WIDE(n, p))); \
    }
EACH_POINT_SIZE(half, DEFINE_HALF)

#define DEFINE_HALF_CROSS(n)                                    \
    OVERLOAD half##n cross(half##n p, half##n q)                \
    {                                                           \
        return CAST(half##n, n, cross(WIDE(n, p), WIDE(n, q))); \
    }
DEFINE_HALF_CROSS(3)
DEFINE_HALF_CROSS(4)
