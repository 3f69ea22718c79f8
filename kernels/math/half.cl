// The half math functions that round a float result. A float has more than twice a half's bits,
// so results that must be exact still are.

#include "overloads.h"

#define WIDE(n, x) CAST(float##n, n, x)
#define NARROW(n, x) CAST(half##n, n, x)

// Each declares its float overload, which its own definition would otherwise hide.

#define DEFINE_1(T, n, name)                \
    OVERLOAD float##n name(float##n);       \
    OVERLOAD T##n name(T##n x)              \
    {                                       \
        return NARROW(n, name(WIDE(n, x))); \
    }

#define DEFINE_2(T, n, name)                            \
    OVERLOAD float##n name(float##n, float##n);         \
    OVERLOAD T##n name(T##n x, T##n y)                  \
    {                                                   \
        return NARROW(n, name(WIDE(n, x), WIDE(n, y))); \
    }

// The second parameter has the type `prefix int##n suffix` in both overloads.
#define DEFINE_WITH_INT(T, n, name, prefix, suffix)          \
    OVERLOAD float##n name(float##n, prefix int##n suffix);  \
    OVERLOAD T##n name(T##n x, prefix int##n suffix integer) \
    {                                                        \
        return NARROW(n, name(WIDE(n, x), integer));         \
    }

#define DEFINE_WITH_POINTER(space, T, n)                                    \
    DEFINE_WITH_INT(T, n, frexp, space, *)                                  \
    DEFINE_WITH_INT(T, n, lgamma_r, space, *)                               \
    OVERLOAD float##n remquo(float##n, float##n, space int##n *);           \
    OVERLOAD T##n remquo(T##n x, T##n y, space int##n *quotient)            \
    {                                                                       \
        return NARROW(n, remquo(WIDE(n, x), WIDE(n, y), quotient));         \
    }                                                                       \
    OVERLOAD float##n sincos(float##n, __private float##n *);               \
    OVERLOAD T##n sincos(T##n x, space T##n *cosine)                        \
    {                                                                       \
        float##n wide_cosine, wide_sine = sincos(WIDE(n, x), &wide_cosine); \
        *cosine = NARROW(n, wide_cosine);                                   \
        return NARROW(n, wide_sine);                                        \
    }

#define DEFINE_THE_REST(T, n)                      \
    DEFINE_WITH_INT(T, n, ldexp, , )               \
    DEFINE_WITH_INT(T, n, pown, , )                \
    DEFINE_WITH_INT(T, n, rootn, , )               \
    EACH_WRITABLE_SPACE(DEFINE_WITH_POINTER, T, n) \
    OVERLOAD int##n ilogb(float##n);               \
    OVERLOAD int##n ilogb(T##n x)                  \
    {                                              \
        return ilogb(WIDE(n, x));                  \
    }

#define UNARY(name) EACH_SIZE(half, DEFINE_1, name)
#define BINARY(name) EACH_SIZE(half, DEFINE_2, name)

// clang-format off
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(tanpi)
UNARY(asin) UNARY(acos) UNARY(atan) UNARY(asinpi) UNARY(acospi) UNARY(atanpi)
UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) UNARY(cbrt) UNARY(rsqrt) UNARY(logb)
BINARY(atan2) BINARY(atan2pi) BINARY(pow) BINARY(powr) BINARY(hypot) BINARY(fmod) BINARY(remainder)
EACH_SIZE(half, DEFINE_THE_REST)
VECTORISE_SCALAR_LAST(half, ldexp, half, int)
    // clang-format on
