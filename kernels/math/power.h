// Powers and roots.
#pragma once

#include "math/exponential.h"
#include "math/logarithm.h"

HELPER extended multiply_extended(extended a, real b)
{
    extended product = exact_product(a.high, b);
    return (extended){product.high, multiply_add(a.low, b, product.low)};
}

HELPER real raise(real x, extended y)
{
    extended logarithm = log_extended(x);
    extended product = multiply_extended(logarithm, y.high);
    product.low = multiply_add(logarithm.high, y.low, product.low);
    return exp_extended(product, 1);
}

// A float cannot hold every int.
HELPER extended extend(int n)
{
    return REAL_BITS == 64 ? (extended){n, 0} : exact_sum(n & ~0xff, n & 0xff);
}

HELPER bool is_whole(real x)
{
    return __builtin_elementwise_trunc(x) == x;
}

// With an estimate y and e = 1 - x y^2, the result is y (1 - e)^(-1/2). That keeps the divider
// free, which a square root and a division would take for twice as long.
HELPER real refine_rough_rsqrt(real x)
{
    real y = __weft_lanewise_rough_rsqrt_f32(x);
    real e = multiply_add(-x * y, y, 1);
    y = multiply_add(y * e, multiply_add(e, 0.375f, 0.5f), y);
    if (BY_PRECISION(false, true))
        y = multiply_add(0.5f * y, multiply_add(-x * y, y, 1), y);
    // Outside the normal floats the estimate is zero, infinite or no number.
    if (RARELY(!(magnitude(e) < 1)))
        y = 1 / square_root(x);
    return y;
}

OVERLOAD real rsqrt(real x)
{
    if (__weft_has_rough_rsqrt())
        return refine_rough_rsqrt(x);
    if (!__weft_has_avx512())
        return 1 / square_root(x);
    // This estimate has 14 bits.
    real y = LANEWISE(rsqrt_estimate)(x);
    real e = multiply_add(-x * y, y, 1);
    real series = BY_PRECISION(0.5f, multiply_add(multiply_add(e, 0.3125f, 0.375f), e, 0.5f));
    return e != e ? y : multiply_add(y * series, e, y);
}

// Beyond seven, the rounding errors of short_power could add up to more than 16 ulps.
HELPER bool is_short_exponent(real y)
{
    return magnitude(y) <= 7 && is_whole(2 * y);
}

// The exponent's value chooses this form, not what the compiler knows of it, so every variant gives
// the same bits. The branches fold for a constant, and are uniform for an argument.
HELPER real short_power(real x, real y)
{
    real result = 1;
    if (RARELY(!is_whole(y))) {
        x = x == 0 || x == -INFINITY ? magnitude(x) : x;
        result = square_root(x);
        if (RARELY(y < 0))
            result = rsqrt(x);
    }
    if (RARELY(y <= -1))
        x = 1 / x;
    int n = magnitude(y);
#pragma unroll
    for (int bit = 1; bit <= 4; bit *= 2, x *= x)
        result = n & bit ? result * x : result;
    return result;
}

// The special cases fall out of the arithmetic: 0 times infinity is NaN.
OVERLOAD real powr(real x, real y)
{
    return exp_extended(multiply_extended(log_extended(x), y), 1);
}

OVERLOAD real pow(real x, real y)
{
    if (RARELY(is_short_exponent(y)))
        return short_power(x, y);
    real result = powr(magnitude(x), y);
    if (RARELY(has_sign(x) || result != result)) {
        if (x == 1 || (x == -1 && magnitude(y) == INFINITY))
            return 1;
        if (x < 0 && x > -INFINITY && !is_whole(y))
            return NAN;
        if (is_whole(y) && !is_whole(0.5f * y))
            return with_sign_of(result, x);
    }
    return result;
}

OVERLOAD real pown(real x, int n)
{
    if (is_short_exponent(n))
        return short_power(x, n);
    real result = raise(magnitude(x), extend(n));
    return n & 1 ? with_sign_of(result, x) : result;
}

OVERLOAD real rootn(real x, int n)
{
    real inverse = 1 / (real)n;
    extended y = {inverse, -product_error(inverse, n, 1) * inverse};
    real result = raise(n & 1 ? magnitude(x) : x, y);
    return n == 0 ? NAN : n & 1 ? with_sign_of(result, x) : result;
}

OVERLOAD real cbrt(real x)
{
    decomposed parts = decompose(magnitude(x));
    real third = multiply_add(parts.exponent, (real)1 / 3, SHIFTER) - SHIFTER;
    real left = multiply_add(third, -3, parts.exponent);
    real a = parts.mantissa * power_of_shifted(left + SHIFTER);
    real root_of_left = left == 0 ? 1 : left > 0 ? 1.25992105f : 0.793700526f;
    real root = POLYNOMIAL(parts.mantissa, cbrt_terms) * root_of_left;
    // One step of Halley's method triples the number of right bits.
    real excess = multiply_add(root * root, root, -a);
    root = multiply_add(-root, excess / multiply_add(excess, 2, 3 * a), root);
    return magnitude(parts.exponent) < INFINITY ? with_sign_of(scale(root, third), x) : x;
}

OVERLOAD real hypot(real x, real y)
{
    real sum = multiply_add(x, x, y * y);
    real undo = 1;
    if (RARELY(!(sum > LEAST_NORMAL * FIRST_WHOLE && sum < INFINITY))) {
        real big = BY_PRECISION(0x1p90f, 0x1p600), small = 1 / big;
        real factor = sum < 1 ? big : small;
        undo = sum < 1 ? small : big;
        sum = multiply_add(x * factor, x * factor, y * factor * (y * factor));
        if (magnitude(x) == INFINITY || magnitude(y) == INFINITY)
            sum = INFINITY;
    }
    return square_root(sum) * undo;
}

// As VECTORISE_LONG_2, but short exponents need no call.
#define VECTORISE_POWER(name, B)                                             \
    NOINLINE HELPER real name##_lane(real a, B b)                            \
    {                                                                        \
        return name(a, b);                                                   \
    }                                                                        \
    HELPER real name##_mixed_lane(real a, B b)                               \
    {                                                                        \
        return is_short_exponent(b) ? short_power(a, b) : name##_lane(a, b); \
    }                                                                        \
    DEFINE_POWERS(real, name, B)
#define DEFINE_POWERS(T, name, B)                   \
    DEFINE_LONG_2(2, name, T, name, B)              \
    DEFINE_LONG_2(3, name, T, name, B)              \
    DEFINE_LONG_2(4, name, T, name, B)              \
    DEFINE_LONG_2(8, name##_mixed_lane, T, name, B) \
    DEFINE_LONG_2(16, name##_mixed_lane, T, name, B)

VECTORISE_LONG_2(powr, real)
VECTORISE_POWER(pow, real)
VECTORISE_POWER(pown, int)
VECTORISE_LONG_2(rootn, int)
VECTORISE_LONG_1(cbrt)
VECTORISE_1(real, rsqrt, real)
VECTORISE_LONG_2(hypot, real)
