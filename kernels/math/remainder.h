// Exact remainders.
#pragma once

#include "math/exponent.h"
#include "math/vectors.h"

// The bits of quotient that one division yields, and those that remquo must report.
#define STEP_BITS (FRACTION_BITS - 2)
#define REPORTED_BITS 7

typedef struct division {
    real quotient, rest;
} division;

// For a >= 0 and b > 0 whose quotient has at most FRACTION_BITS bits. The rounded quotient is at
// worst one too large, and either way the rest is a real.
HELPER division divide_short(real a, real b)
{
    real quotient = __builtin_elementwise_trunc(a / b);
    real rest = a < b ? a : __builtin_elementwise_fma(-quotient, b, a);
    return rest < 0 ? (division){quotient - 1, rest + b} : (division){quotient, rest};
}

HELPER bool has_long_quotient(real a, real b)
{
    return a > b * power_of_two(STEP_BITS + 1);
}

// Long division, which leaves the low bits of the quotient as they are.
NOINLINE HELPER real shorten_quotient(real a, real b)
{
    if (a == INFINITY || b == 0)
        return NAN;
    while (has_long_quotient(a, b)) {
        int shift = exponent_of(a) - exponent_of(b) - STEP_BITS;
        a = divide_short(a, ldexp(b, shift > REPORTED_BITS ? shift : REPORTED_BITS)).rest;
    }
    return a;
}

HELPER division divide_magnitudes(real x, real y)
{
    real a = magnitude(x), b = magnitude(y);
    if (RARELY(has_long_quotient(a, b)))
        a = shorten_quotient(a, b);
    return divide_short(a, b);
}

OVERLOAD real fmod(real x, real y)
{
    return with_sign_of(divide_magnitudes(x, y).rest, x);
}

// The remainder and the low bits of the quotient.
NOINLINE HELPER real2 divide_to_nearest(real x, real y)
{
    division result = divide_magnitudes(x, y);
    int low_bits = (int)to_bits(result.quotient + FIRST_WHOLE);
    real to_next = magnitude(y) - result.rest;
    bool up = result.rest > to_next || (result.rest == to_next && low_bits & 1);
    low_bits = result.rest != result.rest ? 0 : (low_bits + up) & ((1 << REPORTED_BITS) - 1);
    return (real2)(flip_sign(up ? -to_next : result.rest, to_bits(x)),
                   has_sign(x) == has_sign(y) ? low_bits : -low_bits);
}

OVERLOAD real remquo(real x, real y, __private int *quotient)
{
    real2 result = divide_to_nearest(x, y);
    *quotient = result.y;
    return result.x;
}

OVERLOAD real remainder(real x, real y)
{
    return divide_to_nearest(x, y).x;
}

VECTORISE_LONG_2(fmod, real)
VECTORISE_OUT_2(real, remquo, real, real, int)
VECTORISE_2(real, remainder, real, real)
