// Angles from sines, cosines and tangents.
#pragma once

#include "math/vectors.h"

// asin a up to 1/2. Beyond, where the series converges slowly, it is acos(a) / 2.
HELPER real asin_folded(real a)
{
    real square = a > 0.5f ? multiply_add(a, -0.5f, 0.5f) : a * a;
    real sine = a > 0.5f ? square_root(square) : a;
    return multiply_add(sine * square, POLYNOMIAL(square, asin_terms), sine);
}

OVERLOAD real asin(real x)
{
    real angle = asin_folded(magnitude(x));
    return with_sign_of(magnitude(x) > 0.5f ? multiply_add(angle, -2, PI / 2) : angle, x);
}

OVERLOAD real acos(real x)
{
    real angle = with_sign_of(asin_folded(magnitude(x)), x);
    return magnitude(x) > 0.5f ? multiply_add(angle, 2, x < 0 ? PI : 0) : PI / 2 - angle;
}

// pi / 2 - angle. The rounding of pi alone would cost a third of an ulp.
HELPER real complement(real angle)
{
    return PI / 2 - (angle - pi_parts[1] / 2);
}

OVERLOAD real atan(real x)
{
    real a = magnitude(x);
    real ratio = a > 1 ? 1 / a : a;
    real angle = ODD_SERIES(ratio, atan_terms);
    return with_sign_of(a > 1 ? complement(angle) : angle, x);
}

OVERLOAD real atan2(real y, real x)
{
    real rise = magnitude(y), run = magnitude(x);
    bool steep = rise > run;
    real ratio = (steep ? run : rise) / (steep ? rise : run);
    real angle = ODD_SERIES(ratio, atan_terms);
    // The ratio of two zeros or two infinities is NaN.
    angle = rise == run ? (run == 0 ? 0 : PI / 4) : angle;
    angle = steep ? complement(angle) : angle;
    return with_sign_of(has_sign(x) ? PI - angle : angle, y);
}

// Dividing, unlike multiplying by 1 / pi, keeps the multiples of 1/4 exact.

OVERLOAD real asinpi(real x)
{
    return asin(x) / PI;
}

OVERLOAD real acospi(real x)
{
    return acos(x) / PI;
}

OVERLOAD real atanpi(real x)
{
    return atan(x) / PI;
}

OVERLOAD real atan2pi(real y, real x)
{
    return atan2(y, x) / PI;
}

VECTORISE_LONG_1(asin)
VECTORISE_LONG_1(acos)
VECTORISE_LONG_1(atan)
VECTORISE_LONG_2(atan2, real)
VECTORISE_LONG_1(asinpi)
VECTORISE_LONG_1(acospi)
VECTORISE_LONG_1(atanpi)
VECTORISE_LONG_2(atan2pi, real)
