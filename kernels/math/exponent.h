// Functions that read or change a number's exponent.
#pragma once

#include "math/real.h"

HELPER bool has_exponent(real x)
{
    return x != 0 && magnitude(x) < INFINITY;
}

HELPER real make_normal(real x)
{
    return magnitude(x) < LEAST_NORMAL ? x * FIRST_WHOLE : x;
}

// floor(log2 |x|), for an x that has an exponent.
HELPER int exponent_of(real x)
{
    int biased = to_bits(magnitude(make_normal(x))) >> FRACTION_BITS;
    return biased - (magnitude(x) < LEAST_NORMAL ? EXPONENT_BIAS + FRACTION_BITS : EXPONENT_BIAS);
}

OVERLOAD int ilogb(real x)
{
    return has_exponent(x) ? exponent_of(x) : x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
}

OVERLOAD real logb(real x)
{
    return has_exponent(x) ? exponent_of(x) : x == 0 ? -INFINITY : magnitude(x);
}

OVERLOAD real frexp(real x, __private int *exponent)
{
    *exponent = has_exponent(x) ? exponent_of(x) + 1 : 0;
    word sign_and_fraction = to_bits(make_normal(x)) & ~to_bits(INFINITY);
    return has_exponent(x) ? from_bits(sign_and_fraction | to_bits(0.5f)) : x;
}

OVERLOAD real ldexp(real x, int n)
{
    if (__weft_has_avx512())
        return LANEWISE(scale)(x, n);
    // Three factors span every exponent. The early ones stop short of the subnormal numbers,
    // unless the result is zero anyway, so that it is rounded only once.
    int least = 1 - EXPONENT_BIAS;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        int step = n > EXPONENT_BIAS ? EXPONENT_BIAS : n < least ? least + FRACTION_BITS + 1 : 0;
        x *= power_of_two(step);
        n -= step;
    }
    return x * power_of_two(n > EXPONENT_BIAS ? EXPONENT_BIAS : n < least ? least : n);
}

VECTORISE_1(int, ilogb, real)
VECTORISE_1(real, logb, real)
VECTORISE_OUT_1(real, frexp, real, int)
VECTORISE_2(real, ldexp, real, int)
VECTORISE_SCALAR_LAST(real, ldexp, real, int)
