// Exponentials and the hyperbolic functions.
#pragma once

#include "math/vectors.h"

// Beyond this, e^x and e^x / 2 are infinite, and e^-x is zero.
#define EXP_LIMIT BY_PRECISION(110, 760)
// Beyond this, e^-x is lost beside 1.
#define EXP_NEGLIGIBLE BY_PRECISION(20, 40)

// b^x = 2^n b^rest
typedef struct exp_argument {
    real n, rest;
} exp_argument;

HELPER exp_argument reduce_exp(real x, real log2_base, constant real *log_2_parts)
{
    real n = multiply_add(x, log2_base, SHIFTER) - SHIFTER;
    return (exp_argument){n, multiply_add(n, -log_2_parts[1], multiply_add(n, -log_2_parts[0], x))};
}

HELPER exp_argument reduce_exp(real x)
{
    return reduce_exp(x, (real)M_LOG2E, ln2_parts);
}

// e^x - 1 for a reduced argument.
HELPER real expm1_small(real x)
{
    return multiply_add(x * x, POLYNOMIAL(x, expm1_terms), x);
}

// e^x - 1 where |x| is at most about twice EXP_NEGLIGIBLE.
HELPER real expm1_moderate(exp_argument x)
{
    real power = __weft_has_avx512() ? scale(1, x.n) : power_of_shifted(x.n + SHIFTER);
    return multiply_add(power, expm1_small(x.rest), power - 1);
}

// factor e^x. When x.high is out of range, x.low may be anything.
HELPER real exp_extended(extended x, real factor)
{
    exp_argument reduced = reduce_exp(within(x.high, EXP_LIMIT));
    real rest = reduced.rest + (magnitude(x.high) < EXP_LIMIT ? x.low : 0);
    return scale(multiply_add(expm1_small(rest), factor, factor), reduced.n);
}

OVERLOAD real exp(real x)
{
    exp_argument reduced = reduce_exp(within(x, EXP_LIMIT));
    return scale(multiply_add(reduced.rest, POLYNOMIAL(reduced.rest, exp_terms), 1), reduced.n);
}

OVERLOAD real exp2(real x)
{
    x = within(x, 1.5f * EXP_LIMIT);
    real n = x + SHIFTER - SHIFTER, rest = x - n;
    return scale(multiply_add(rest, POLYNOMIAL(rest, exp2_terms), 1), n);
}

OVERLOAD real exp10(real x)
{
    exp_argument reduced =
        reduce_exp(within(x, 0.5f * EXP_LIMIT), (real)(M_LN10 / M_LN2), log10_2_parts);
    return scale(multiply_add(reduced.rest, POLYNOMIAL(reduced.rest, exp10_terms), 1), reduced.n);
}

OVERLOAD real expm1(real x)
{
    exp_argument reduced = reduce_exp(at_most(at_least(x, -EXP_NEGLIGIBLE), EXP_LIMIT));
    real large = scale(1 + expm1_small(reduced.rest), reduced.n);
    return with_sign_of(x > 2 * EXP_NEGLIGIBLE ? large : expm1_moderate(reduced), x);
}

// e^x / 2, which may be finite where e^x is not.
HELPER real half_of_exp(exp_argument x)
{
    return scale(1 + expm1_small(x.rest), x.n - 1);
}

OVERLOAD real sinh(real x)
{
    exp_argument reduced = reduce_exp(at_most(magnitude(x), EXP_LIMIT));
    real grown = expm1_moderate(reduced);
    real moderate = 0.5f * (grown + grown / (grown + 1));
    return with_sign_of(magnitude(x) > EXP_NEGLIGIBLE ? half_of_exp(reduced) : moderate, x);
}

OVERLOAD real cosh(real x)
{
    real rising = half_of_exp(reduce_exp(at_most(magnitude(x), EXP_LIMIT)));
    return rising + 0.25f / rising;
}

OVERLOAD real tanh(real x)
{
    real grown = expm1_moderate(reduce_exp(at_most(2 * magnitude(x), EXP_NEGLIGIBLE)));
    return with_sign_of(grown / (grown + 2), x);
}

VECTORISE_LONG_1(exp)
VECTORISE_LONG_1(exp2)
VECTORISE_LONG_1(exp10)
VECTORISE_LONG_1(expm1)
VECTORISE_LONG_1(sinh)
VECTORISE_LONG_1(cosh)
VECTORISE_LONG_1(tanh)
