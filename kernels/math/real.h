// The precision that the templates in this folder are compiled for, and the arithmetic that they
// share. REAL_BITS, 32 or 64, selects it.
//
// Literals are floats where that is exact, so that they suit both precisions.
#pragma once

#include "overloads.h"
#include "primitives.h"

#if REAL_BITS == 32
#define real float
#define BY_PRECISION(for_float, for_double) (for_float)
#else
#define real double
#define BY_PRECISION(for_float, for_double) (for_double)
#endif

#define real2 PASTE(real, 2)

#include "math/coefficients.h"

#define UNSIGNED_OF(T) UNSIGNED(T, )
typedef UNSIGNED_OF(real) word;

#define FRACTION_BITS BY_PRECISION(23, 52)
#define EXPONENT_BIAS BY_PRECISION(127, 1023)
#define LEAST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define SIGN_BIT ((word)1 << (REAL_BITS - 1))
// No number from here on has a fraction. Multiplying by it makes a subnormal number normal.
#define FIRST_WHOLE ((real)((word)1 << FRACTION_BITS))
// Adding this rounds a small number to an integer, and leaves that in the low bits of the sum.
#define SHIFTER (1.5f * FIRST_WHOLE)
#define PI ((real)M_PI)

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// Operations that src/compiler/lower/sleef.c supplies.
#define LANEWISE(name) PASTE(__weft_lanewise_##name##_f, REAL_BITS)
PRIMITIVE_CONST real LANEWISE(sin)(real x);
PRIMITIVE_CONST real LANEWISE(cos)(real x);
PRIMITIVE_CONST real LANEWISE(tan)(real x);
PRIMITIVE_CONST real LANEWISE(lgamma)(real x);
PRIMITIVE_CONST real LANEWISE(tgamma)(real x);
// These are single instructions, and exist only where __weft_has_avx512().
PRIMITIVE_CONST real LANEWISE(scale)(real x, real n);
PRIMITIVE_CONST real LANEWISE(exponent)(real x);
PRIMITIVE_CONST real LANEWISE(mantissa)(real x);
PRIMITIVE_CONST real LANEWISE(rsqrt_estimate)(real x);

// The unevaluated sum of two numbers, the second much the smaller.
typedef struct extended {
    real high, low;
} extended;

HELPER word to_bits(real x)
{
    return AS(word, x);
}

HELPER real from_bits(word bits)
{
    return AS(real, bits);
}

HELPER real magnitude(real x)
{
    return __builtin_elementwise_abs(x);
}

HELPER real square_root(real x)
{
    return __builtin_elementwise_sqrt(x);
}

HELPER bool has_sign(real x)
{
    return (to_bits(x) & SIGN_BIT) != 0;
}

HELPER real with_sign_of(real x, real source)
{
    return __builtin_elementwise_copysign(x, source);
}

// Negates x if the top bit of `bits` is set.
HELPER real flip_sign(real x, word bits)
{
    return from_bits(to_bits(x) ^ (bits & SIGN_BIT));
}

// Each is one instruction, and lets NaN through.
HELPER real at_most(real x, real limit)
{
    return limit < x ? limit : x;
}

HELPER real at_least(real x, real limit)
{
    return limit > x ? limit : x;
}

HELPER real within(real x, real limit)
{
    return at_most(at_least(x, -limit), limit);
}

// a b + c, fused where the CPU can. Callers must be accurate either way.
HELPER real multiply_add(real a, real b, real c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// a b - nearby, to nearly full precision, where `nearby` is close to the product.
HELPER real product_error(real a, real b, real nearby)
{
    if (__weft_has_fma())
        return __builtin_elementwise_fma(a, b, -nearby);
    word upper_half = (word)-1 << BY_PRECISION(12, 27);
    real a_high = from_bits(to_bits(a) & upper_half), a_low = a - a_high;
    real b_high = from_bits(to_bits(b) & upper_half), b_low = b - b_high;
    return a_high * b_high - nearby + a_high * b_low + a_low * b_high + a_low * b_low;
}

HELPER extended exact_product(real a, real b)
{
    return (extended){a * b, product_error(a, b, a * b)};
}

// `larger` must be zero or have at least the exponent of `smaller`.
HELPER extended exact_sum(real larger, real smaller)
{
    real sum = larger + smaller;
    return (extended){sum, larger - sum + smaller};
}

// Horner's rule, over every `step`th of `count` coefficients.
__attribute__((always_inline)) HELPER real horner(real x, constant real *terms, int count, int step)
{
    int last = (count - 1) / step * step;
    real sum = terms[last];
#pragma unroll
    for (int i = last - step; i >= 0; i -= step)
        sum = multiply_add(sum, x, terms[i]);
    return sum;
}

// A long polynomial runs as two chains, its even and its odd powers, to halve the latency. The
// first terms, which decide the rounding error, still join one by one.
__attribute__((always_inline)) HELPER real polynomial(real x, constant real *terms, int count)
{
    if (count < 10)
        return horner(x, terms, count, 1);
    real even = horner(x * x, terms + 2, count - 2, 2);
    real odd = horner(x * x, terms + 3, count - 3, 2);
    return multiply_add(multiply_add(multiply_add(odd, x, even), x, terms[1]), x, terms[0]);
}

#define TERM_COUNT(terms) ((int)(sizeof(terms) / sizeof(real)))
#define POLYNOMIAL(x, terms) polynomial(x, terms, TERM_COUNT(terms))

// x + x^3 P(x^2)
#define ODD_SERIES(x, terms) multiply_add((x) * (x) * (x), POLYNOMIAL((x) * (x), terms), x)

// 2^n, which must be a normal number.
HELPER real power_of_two(int n)
{
    return from_bits((word)(n + EXPONENT_BIAS) << FRACTION_BITS);
}

// The same, from n + SHIFTER.
HELPER real power_of_shifted(real shifted)
{
    return from_bits((to_bits(shifted) << FRACTION_BITS) + to_bits(1));
}

// x 2^n, rounded once, for x near 1 and a whole n of up to twice the range of exponents.
HELPER real scale(real x, real n)
{
    if (__weft_has_avx512())
        return LANEWISE(scale)(x, n);
    real first = multiply_add(n, 0.5f, SHIFTER);
    real second = n - (first - SHIFTER) + SHIFTER;
    return x * power_of_shifted(first) * power_of_shifted(second);
}

// x = mantissa 2^exponent, with the mantissa in [0.75, 1.5). Zero and infinity have an infinite
// exponent. For a negative x or NaN, one of the two is NaN.
typedef struct decomposed {
    real mantissa, exponent;
} decomposed;

HELPER decomposed decompose_normal(real x)
{
    word biased = (to_bits(x) + (to_bits(1) - to_bits(0.75f))) >> FRACTION_BITS;
    real mantissa = from_bits(to_bits(x) + to_bits(1) - (biased << FRACTION_BITS));
    return (decomposed){mantissa, from_bits(to_bits(SHIFTER) | biased) - (SHIFTER + EXPONENT_BIAS)};
}

HELPER decomposed decompose(real x)
{
    if (__weft_has_avx512()) {
        real mantissa = LANEWISE(mantissa)(x);
        return (decomposed){mantissa, LANEWISE(exponent)(x) - LANEWISE(exponent)(mantissa)};
    }
    decomposed parts = decompose_normal(x);
    if (RARELY(!(x >= LEAST_NORMAL && x < INFINITY))) {
        parts = decompose_normal(x * FIRST_WHOLE);
        real special = x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
        parts.exponent = x > 0 && x < INFINITY ? parts.exponent - FRACTION_BITS : special;
    }
    return parts;
}
