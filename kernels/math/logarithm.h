// Logarithms and the inverse hyperbolic functions.
//
// All rest on ln m = 2 atanh s, where s = (m - 1) / (m + 1) and m is the argument's mantissa.
#pragma once

#include "math/vectors.h"

// Beyond this, 1 is lost beside x^2.
#define SQUARE_DOMINATES BY_PRECISION(0x1p13f, 0x1p28f)

// m - 1 - ln m. As 2s = f - s f, the rounding of s touches only this small part of the result.
HELPER real log_shortfall(real m)
{
    real f = m - 1, s = f / (m + 1);
    return s * multiply_add(-s * s, POLYNOMIAL(s * s, log_terms), f);
}

HELPER real log_mantissa(real m)
{
    return m - 1 - log_shortfall(m);
}

// ln x, to about eight bits more than a real holds.
HELPER extended log_extended(real x)
{
    decomposed parts = decompose(x);
    real f = parts.mantissa - 1, inverse = 1 / (parts.mantissa + 1);
    real s = f * inverse;
    real s_low = -product_error(s, f, multiply_add(s, -2, f)) * inverse;

    extended square = exact_product(s, s), cube = exact_product(square.high, s);
    real rest = polynomial(square.high, log_extended_terms + 1, TERM_COUNT(log_extended_terms) - 1);
    real series = multiply_add(square.high, rest, log_extended_terms[0]);
    extended tail = exact_product(cube.high, series);
    extended sum = exact_sum(2 * s, tail.high);
    real low = multiply_add(s_low, multiply_add(square.high, 2, 2), sum.low);
    // Errors grow with the range of exponents, so only double must track those of the tail.
    if (REAL_BITS == 64) {
        real series_low = multiply_add(square.high, rest, log_extended_terms[0] - series);
        real cube_low = multiply_add(square.low, s, cube.low);
        low += multiply_add(cube_low, series, multiply_add(cube.high, series_low, tail.low));
    }

    extended total = exact_sum(parts.exponent * ln2_parts[0], sum.high);
    return (extended){total.high, multiply_add(parts.exponent, ln2_parts[1], total.low + low)};
}

OVERLOAD real log(real x)
{
    decomposed parts = decompose(x);
    return multiply_add(parts.exponent, (real)M_LN2, log_mantissa(parts.mantissa));
}

OVERLOAD real log2(real x)
{
    decomposed parts = decompose(x);
    return multiply_add(log_mantissa(parts.mantissa), (real)M_LOG2E, parts.exponent);
}

OVERLOAD real log10(real x)
{
    decomposed parts = decompose(x);
    real small = multiply_add(log_mantissa(parts.mantissa), (real)M_LOG10E,
                              parts.exponent * log10_2_parts[1]);
    return multiply_add(parts.exponent, log10_2_parts[0], small);
}

OVERLOAD real log1p(real x)
{
    real sum = 1 + x;
    decomposed parts = decompose(sum);
    real lost = magnitude(parts.exponent) < FRACTION_BITS ? (x - (sum - 1)) / sum : 0;
    real small = multiply_add(parts.exponent, ln2_parts[1], lost) - log_shortfall(parts.mantissa);
    return with_sign_of(multiply_add(parts.exponent, ln2_parts[0], parts.mantissa - 1 + small), x);
}

// ln (1 + excess), or ln 2x where x is so large that `excess` may have overflowed.
HELPER real inverse_hyperbolic(real x, real excess)
{
    bool large = x > SQUARE_DOMINATES;
    return log1p(large ? x - 1 : excess) + (large ? (real)M_LN2 : 0);
}

OVERLOAD real asinh(real x)
{
    real a = magnitude(x);
    real excess = a + a * a / (1 + square_root(multiply_add(a, a, 1)));
    return with_sign_of(inverse_hyperbolic(a, excess), x);
}

OVERLOAD real acosh(real x)
{
    real above = x - 1;
    real excess = above + square_root(multiply_add(above, above, 2 * above));
    return x < 1 ? NAN : inverse_hyperbolic(x, excess);
}

OVERLOAD real atanh(real x)
{
    real a = magnitude(x);
    return a > 1 ? NAN : with_sign_of(0.5f * log1p(2 * a / (1 - a)), x);
}

VECTORISE_LONG_1(log)
VECTORISE_LONG_1(log2)
VECTORISE_LONG_1(log10)
VECTORISE_LONG_1(log1p)
VECTORISE_LONG_1(asinh)
VECTORISE_LONG_1(acosh)
VECTORISE_LONG_1(atanh)
