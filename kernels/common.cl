// Common functions.
#include "bounds.h"

#pragma OPENCL FP_CONTRACT ON

// min and max are undefined for NaNs, which lets each be one instruction.
#define DEFINE_BOUNDS(T, n)                                                              \
    OVERLOAD T##n min(T##n x, T##n y)                                                    \
    {                                                                                    \
        return y < x ? y : x;                                                            \
    }                                                                                    \
    OVERLOAD T##n max(T##n x, T##n y)                                                    \
    {                                                                                    \
        return x < y ? y : x;                                                            \
    }                                                                                    \
    OVERLOAD T##n clamp(T##n x, T##n low, T##n high)                                     \
    {                                                                                    \
        return __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x, low), high); \
    }
EACH_FLOAT(EACH_SIZE, DEFINE_BOUNDS)
EACH_FLOAT(EACH_VECTOR_SIZE, DEFINE_SCALAR_BOUNDS)

#define DEFINE_STEPS(T, n)                                        \
    OVERLOAD T##n step(T##n edge, T##n x)                         \
    {                                                             \
        return x < edge ? (T##n)0 : (T##n)1;                      \
    }                                                             \
    OVERLOAD T##n sign(T##n x)                                    \
    {                                                             \
        T##n zero = x == x ? x : (T##n)0;                         \
        return x > (T)0 ? (T##n)1 : x < (T)0 ? (T##n)(-1) : zero; \
    }
EACH_FLOAT(EACH_SIZE, DEFINE_STEPS)

// W is the type to compute in. For half, that saves rounding after every operation.
#define DEFINE_ARITHMETIC(T, n, W)                                                   \
    OVERLOAD T##n degrees(T##n angle)                                                \
    {                                                                                \
        return CAST(T##n, n, CAST(W##n, n, angle) * (W)(180 / M_PI));                \
    }                                                                                \
    OVERLOAD T##n radians(T##n angle)                                                \
    {                                                                                \
        return CAST(T##n, n, CAST(W##n, n, angle) * (W)(M_PI / 180));                \
    }                                                                                \
    OVERLOAD T##n mix(T##n x, T##n y, T##n a)                                        \
    {                                                                                \
        W##n start = CAST(W##n, n, x);                                               \
        return CAST(T##n, n, start + (CAST(W##n, n, y) - start) * CAST(W##n, n, a)); \
    }                                                                                \
    OVERLOAD T##n smoothstep(T##n edge0, T##n edge1, T##n x)                         \
    {                                                                                \
        W##n start = CAST(W##n, n, edge0);                                           \
        W##n t = (CAST(W##n, n, x) - start) / (CAST(W##n, n, edge1) - start);        \
        t = min(max((W##n)0, t), (W##n)1);                                           \
        return CAST(T##n, n, t * t * (3 - 2 * t));                                   \
    }
EACH_SIZE(half, DEFINE_ARITHMETIC, float)
EACH_SIZE(float, DEFINE_ARITHMETIC, float)
EACH_SIZE(double, DEFINE_ARITHMETIC, double)

#define DEFINE_SCALAR_FORMS(T, n)                       \
    OVERLOAD T##n mix(T##n x, T##n y, T a)              \
    {                                                   \
        return mix(x, y, (T##n)a);                      \
    }                                                   \
    OVERLOAD T##n step(T edge, T##n x)                  \
    {                                                   \
        return step((T##n)edge, x);                     \
    }                                                   \
    OVERLOAD T##n smoothstep(T edge0, T edge1, T##n x)  \
    {                                                   \
        return smoothstep((T##n)edge0, (T##n)edge1, x); \
    }
EACH_FLOAT(EACH_VECTOR_SIZE, DEFINE_SCALAR_FORMS)
