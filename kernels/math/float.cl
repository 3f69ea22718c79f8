// The float math functions, and their native_ and half_ forms.

#define REAL_BITS 32
#include "math/templates.h"

// docs/reference/built-ins.md says what each of these gives up.

OVERLOAD float native_sin(float x)
{
    return sin_moderate(x);
}

OVERLOAD float native_cos(float x)
{
    return cos_moderate(x);
}

OVERLOAD float native_tan(float x)
{
    return tangent(direction_moderate(x));
}

OVERLOAD float native_powr(float x, float y)
{
    return exp2(y * log2(x));
}

OVERLOAD float native_rsqrt(float x)
{
    return __weft_has_avx512() ? LANEWISE(rsqrt_estimate)(x) : rsqrt(x);
}

// What pow becomes under -cl-unsafe-math-optimizations.
OVERLOAD float __relaxed_pow(float x, float y)
{
    if (RARELY(is_short_exponent(y)))
        return short_power(x, y);
    float result = native_powr(magnitude(x), y);
    return is_whole(0.5f * y) ? result : with_sign_of(result, x);
}

VECTORISE_1(float, native_rsqrt, float)
VECTORISE_POWER(__relaxed_pow, float)
VECTORISE_LONG_1(native_sin)
VECTORISE_LONG_1(native_cos)
VECTORISE_LONG_1(native_tan)
VECTORISE_LONG_2(native_powr, float)

// For the others, the full function or another short form is as fast as any.

#define DEFINE_FORM_1(T, n, name, expression) \
    OVERLOAD T##n name(T##n x)                \
    {                                         \
        return expression;                    \
    }

#define DEFINE_FORM_2(T, n, name, expression) \
    OVERLOAD T##n name(T##n x, T##n y)        \
    {                                         \
        return expression;                    \
    }

#define DEFINE_BOTH_FORMS(define, name, expression)     \
    EACH_SIZE(float, define, native_##name, expression) \
    EACH_SIZE(float, define, half_##name, expression)

DEFINE_BOTH_FORMS(DEFINE_FORM_1, exp, exp(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, exp2, exp2(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, exp10, exp10(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, log, log(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, log2, log2(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, log10, log10(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, sqrt, __builtin_elementwise_sqrt(x))
DEFINE_BOTH_FORMS(DEFINE_FORM_1, recip, 1 / x)
DEFINE_BOTH_FORMS(DEFINE_FORM_2, divide, x / y)
EACH_SIZE(float, DEFINE_FORM_1, half_rsqrt, native_rsqrt(x))
EACH_SIZE(float, DEFINE_FORM_1, half_sin, sin(x))
EACH_SIZE(float, DEFINE_FORM_1, half_cos, cos(x))
EACH_SIZE(float, DEFINE_FORM_1, half_tan, tan(x))
EACH_SIZE(float, DEFINE_FORM_2, half_powr, native_powr(x, y))
