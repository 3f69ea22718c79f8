// Sine, cosine and tangent, of radians and of half-turns.
#pragma once

#include "math/vectors.h"

// Whether subtract_half_turns is too coarse for this magnitude, and SLEEF must take over.
HELPER bool is_huge_angle(real a)
{
    return a > (__weft_has_fma() ? BY_PRECISION(0x1p16f, 0x1p32f) : BY_PRECISION(0x1p10f, 0x1p20f));
}

// a - n pi, for a whole 2n. The products are exact: they are fused, or their factors are short.
HELPER real subtract_half_turns(real a, real n)
{
    if (__weft_has_fma()) {
        a = __builtin_elementwise_fma(n, -pi_parts[0], a);
        a = __builtin_elementwise_fma(n, -pi_parts[1], a);
        return __builtin_elementwise_fma(n, -pi_parts[2], a);
    }
    return a - n * pi_short_parts[0] - n * pi_short_parts[1] - n * pi_short_parts[2] -
           n * pi_short_parts[3];
}

// Moves the lowest bit of an integer plus SHIFTER to the place of the sign.
HELPER word parity(real shifted)
{
    return to_bits(shifted) << (REAL_BITS - 1);
}

// Alone, a sine or cosine takes one polynomial, which spans a half-turn.
HELPER real sin_wide(real x)
{
    real sine = ODD_SERIES(x, sin_wide_terms);
    return __weft_has_fma() ? sine : within(sine, 1);
}

HELPER real sin_moderate(real x)
{
    real shifted = multiply_add(magnitude(x), (real)M_1_PI, SHIFTER);
    real rest = subtract_half_turns(magnitude(x), shifted - SHIFTER);
    return flip_sign(sin_wide(rest), parity(shifted) ^ to_bits(x));
}

HELPER real cos_moderate(real x)
{
    real shifted = multiply_add(magnitude(x), (real)M_1_PI, 0.5f) + SHIFTER;
    real rest = subtract_half_turns(magnitude(x), shifted - SHIFTER - 0.5f);
    real cosine = flip_sign(sin_wide(rest), parity(shifted));
    return magnitude(x) < BY_PRECISION(0x1p-12f, 0x1p-27f) ? 1 : cosine;
}

typedef struct direction {
    real sine, cosine;
} direction;

// The direction of n quarter-turns plus `rest` radians, where `shifted` is n + SHIFTER.
HELPER direction turn(real shifted, real rest)
{
    real sine = ODD_SERIES(rest, sin_terms);
    real cosine = multiply_add(rest * rest, POLYNOMIAL(rest * rest, cos_terms), 1);
    bool odd = to_bits(shifted) & 1;
    word half_turns = to_bits(shifted) << (REAL_BITS - 2);
    return (direction){flip_sign(odd ? cosine : sine, half_turns),
                       flip_sign(odd ? -sine : cosine, half_turns)};
}

HELPER direction direction_moderate(real x)
{
    real shifted = multiply_add(magnitude(x), (real)M_2_PI, SHIFTER);
    direction result = turn(shifted, subtract_half_turns(magnitude(x), 0.5f * (shifted - SHIFTER)));
    return (direction){flip_sign(result.sine, to_bits(x)), result.cosine};
}

HELPER direction direction_of_half_turns(real x)
{
    real a = magnitude(x);
    a = multiply_add(__builtin_elementwise_trunc(0.5f * a), -2, a);
    real shifted = multiply_add(a, 2, SHIFTER);
    direction result = turn(shifted, multiply_add(shifted - SHIFTER, -0.5f, a) * PI);
    // Adding zero makes a zero positive, whichever quarter it came from.
    return (direction){flip_sign(result.sine + 0, to_bits(x)), result.cosine + 0};
}

HELPER real tangent(direction of)
{
    return of.sine / of.cosine;
}

#define DEFINE_PERIODIC(name, moderate)          \
    NOINLINE HELPER real name##_huge(real x)     \
    {                                            \
        return LANEWISE(name)(x);                \
    }                                            \
    OVERLOAD real name(real x)                   \
    {                                            \
        real result = moderate;                  \
        if (RARELY(is_huge_angle(magnitude(x)))) \
            result = name##_huge(x);             \
        return result;                           \
    }                                            \
    VECTORISE_LONG_1(name)

DEFINE_PERIODIC(sin, sin_moderate(x))
DEFINE_PERIODIC(cos, cos_moderate(x))
DEFINE_PERIODIC(tan, tangent(direction_moderate(x)))

OVERLOAD real sincos(real x, __private real *cosine)
{
    direction result = direction_moderate(x);
    if (RARELY(is_huge_angle(magnitude(x))))
        result = (direction){sin_huge(x), cos_huge(x)};
    *cosine = result.cosine;
    return result.sine;
}

NOINLINE HELPER real2 sine_and_cosine(real x)
{
    real cosine, sine = sincos(x, &cosine);
    return (real2)(sine, cosine);
}

HELPER real sincos_lane(real x, __private real *cosine)
{
    real2 both = sine_and_cosine(x);
    *cosine = both.y;
    return both.x;
}

OVERLOAD real sinpi(real x)
{
    return direction_of_half_turns(x).sine;
}

OVERLOAD real cospi(real x)
{
    return direction_of_half_turns(x).cosine;
}

OVERLOAD real tanpi(real x)
{
    return tangent(direction_of_half_turns(x));
}

VECTORISE_LONG_OUT(real, sincos)
VECTORISE_LONG_1(sinpi)
VECTORISE_LONG_1(cospi)
VECTORISE_LONG_1(tanpi)
