#include "math/functions.h"

#include "base/numbers.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static bool is_odd(long double x)
{
    return fabsl(fmodl(x, 2)) == 1;
}

static long double sin_pi(long double x)
{
    long double rest = x - rintl(x);
    return rest == 0 ? copysignl(0, x) : sinl(M_PIl * (is_odd(rintl(x)) ? -rest : rest));
}

static long double cos_pi(long double x)
{
    return sinl(M_PIl * (0.5 - fabsl(remainderl(x, 2))));
}

static long double power_of_positive(long double x, long double y)
{
    bool indeterminate = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return x < 0 || indeterminate || isnan(x) || isnan(y) ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static long double fraction(const precision *type, long double x)
{
    if (x == 0 || !isfinite(x))
        return isnan(x) ? x : copysignl(0, x);
    return fminl(type->id == DOUBLE ? (double)x - floor(x) : x - floorl(x),
                 precision_next(type, 1, 0));
}

static long double low_quotient(long double x, long double y)
{
    if (isnan(remainderl(x, y)) || isinf(y))
        return 0;
    x = fmodl(x, 128 * y);
    return fmodl(rintl((x - remainderl(x, y)) / y), 128) + 0;
}

static long double gamma_sign(long double x)
{
    return x <= 0 && x == floorl(x) ? 0 : x < 0 && is_odd(floorl(x)) ? -1 : 1;
}

static long double exponent_of(long double x)
{
    return x == 0 ? INT_MIN : isfinite(x) ? ilogbl(x) : INT_MAX;
}

static long double by_magnitude(long double x, long double y, int sign)
{
    if (fabsl(x) == fabsl(y) || isnan(x) || isnan(y))
        return sign > 0 ? fmaxl(x, y) : fminl(x, y);
    return sign * fabsl(x) > sign * fabsl(y) ? x : y;
}

// Rounding a long double to double would be a second rounding.
#define ONCE(in_double, otherwise) (type->id == DOUBLE ? (in_double) : (otherwise))
#define NONE NAN

// The bounds for half, float and double are the specification's. It sets none for lgamma and the
// native_ functions, where they are this driver's. Where it leaves the sign of a zero open, adding
// zero removes the difference.
// clang-format off
#define EACH_FUNCTION(F) \
    F(acos, acos(x), acosl(x), 2, 4, 4) \
    F(acosh, acosh(x), acoshl(x), 2, 4, 4) \
    F(acospi, acospi(x), acosl(x) / M_PIl, 2, 5, 5) \
    F(asin, asin(x), asinl(x), 2, 4, 4) \
    F(asinh, asinh(x), asinhl(x), 2, 4, 4) \
    F(asinpi, asinpi(x), asinl(x) / M_PIl, 2, 5, 5) \
    F(atan, atan(x), atanl(x), 2, 5, 5) \
    F(atan2, atan2(x, y), atan2l(x, y), 2, 6, 6) \
    F(atan2pi, atan2pi(x, y), atan2l(x, y) / M_PIl, 2, 6, 6) \
    F(atanh, atanh(x), atanhl(x), 2, 5, 5) \
    F(atanpi, atanpi(x), atanl(x) / M_PIl, 2, 5, 5) \
    F(cbrt, cbrt(x), cbrtl(x), 2, 2, 2) \
    F(ceil, ceil(x), ceill(x), 0, 0, 0) \
    F(copysign, copysign(x, y), copysignl(x, y), 0, 0, 0) \
    F(cos, cos(x), cosl(x), 2, 4, 4) \
    F(cosh, cosh(x), coshl(x), 2, 4, 4) \
    F(cospi, cospi(x), cos_pi(x), 2, 4, 4) \
    F(divide, x / y, ONCE((double)x / (double)y, x / y), 0, 0, 0) \
    F(erf, erf(x), erfl(x), 4, 16, 16) \
    F(erfc, erfc(x), erfcl(x), 4, 16, 16) \
    F(exp, exp(x), expl(x), 2, 3, 3) \
    F(exp2, exp2(x), exp2l(x), 2, 3, 3) \
    F(exp10, exp10(x), exp10l(x), 2, 3, 3) \
    F(expm1, expm1(x), expm1l(x), 2, 3, 3) \
    F(fabs, fabs(x), fabsl(x), 0, 0, 0) \
    F(fdim, fdim(x, y), ONCE(fdim(x, y), fdiml(x, y)), 0, 0, 0) \
    F(floor, floor(x), floorl(x), 0, 0, 0) \
    F(fma, fma(x, y, z), ONCE(fma(x, y, z), type->id ? fmaf(x, y, z) : x * y + z), 0, 0, 0) \
    F(fmax, fmax(x, y) + 0, fmaxl(x, y) + 0, 0, 0, 0) \
    F(fmin, fmin(x, y) + 0, fminl(x, y) + 0, 0, 0, 0) \
    F(fmod, fmod(x, y), fmodl(x, y), 0, 0, 0) \
    F(fract, fract(x, &w), fraction(type, x), 0, 0, 0) \
    F(fract_whole, (fract(x, &w), w), floorl(x), 0, 0, 0) \
    F(frexp, frexp(x, &k), frexpl(x, &n), 0, 0, 0) \
    F(frexp_exponent, (frexp(x, &k), REAL(k)), x && isfinite(x) ? ilogbl(x) + 1 : 0, 0, 0, 0) \
    F(hypot, hypot(x, y), hypotl(x, y), 2, 4, 4) \
    F(ilogb, REAL(ilogb(x)), exponent_of(x), 0, 0, 0) \
    F(ldexp, ldexp(x, n), ldexpl(x, n), 0, 0, 0) \
    F(lgamma, lgamma(fabs(x)), lgammal(fabsl(x)), 2, 16, 16) \
    F(lgamma_r, lgamma_r(fabs(x), &k), lgammal(fabsl(x)), 2, 16, 16) \
    F(lgamma_r_sign, (lgamma_r(x, &k), REAL(k)), gamma_sign(x), 0, 0, 0) \
    F(log, log(x), logl(x), 2, 3, 3) \
    F(log2, log2(x), log2l(x), 2, 3, 3) \
    F(log10, log10(x), log10l(x), 2, 3, 3) \
    F(log1p, log1p(x), log1pl(x), 2, 2, 2) \
    F(logb, logb(x), logbl(x), 0, 0, 0) \
    F(mad, mad(fabs(x), 1, fabs(y)), fabsl(x) + fabsl(y), 1, 1, 1) \
    F(maxmag, maxmag(x, y) + 0, by_magnitude(x, y, 1) + 0, 0, 0, 0) \
    F(minmag, minmag(x, y) + 0, by_magnitude(x, y, -1) + 0, 0, 0, 0) \
    F(modf, modf(x, &w), modfl(x, &y), 0, 0, 0) \
    F(modf_whole, (modf(x, &w), w), truncl(x), 0, 0, 0) \
    F(nan, nan(UNSIGNED(x)), NAN, 0, 0, 0) \
    F(nextafter, nextafter(x, y), precision_next(type, x, y), 0, 0, 0) \
    F(pow, pow(x, y), powl(x, y), 4, 16, 16) \
    F(pow_square, pow(x, (T)2), powl(x, 2), 4, 16, 16) \
    F(pow_root, pow(x, (T)0.5f), powl(x, 0.5), 4, 16, 16) \
    F(pow_short, pow(x, (T)-6.5f), powl(x, -6.5), 4, 16, 16) \
    F(pown_short, pown(x, -7), powl(x, -7), 4, 16, 16) \
    F(pown, pown(x, n), powl(x, n), 4, 16, 16) \
    F(powr, powr(x, y), power_of_positive(x, y), 4, 16, 16) \
    F(remainder, remainder(x, y), remainderl(x, y), 0, 0, 0) \
    F(remquo, remquo(x, y, &k), remainderl(x, y), 0, 0, 0) \
    F(remquo_quotient, (remquo(x, y, &k), REAL(k)), low_quotient(x, y), 0, 0, 0) \
    F(rint, rint(x), rintl(x), 0, 0, 0) \
    F(rootn, rootn(x, n), root(x, n), 4, 16, 16) \
    F(round, round(x), roundl(x), 0, 0, 0) \
    F(rsqrt, rsqrt(x), 1 / sqrtl(x), 1, 2, 2) \
    F(sin, sin(x), sinl(x), 2, 4, 4) \
    F(sincos, sincos(x, &w), sinl(x), 2, 4, 4) \
    F(sincos_cosine, (sincos(x, &w), w), cosl(x), 2, 4, 4) \
    F(sinh, sinh(x), sinhl(x), 2, 4, 4) \
    F(sinpi, sinpi(x), sin_pi(x), 2, 4, 4) \
    F(sqrt, sqrt(x), ONCE(sqrt(x), sqrtl(x)), 0, 0, 0) \
    F(tan, tan(x), tanl(x), 2, 5, 5) \
    F(tanh, tanh(x), tanhl(x), 2, 5, 5) \
    F(tanpi, tanpi(x), sin_pi(x) / cos_pi(x), 2, 6, 6) \
    F(tgamma, tgamma(x), tgammal(x), 4, 16, 16) \
    F(trunc, trunc(x), truncl(x), 0, 0, 0) \
    FAST_FORMS(F, half, 8192) \
    FAST_FORMS(F, native, 8192)

#define FAST_FORMS(F, form, bound) \
    F(form##_cos, form##_cos(fmod(x, 1000)), cosl(fmodl(x, 1000)), NONE, bound, NONE) \
    F(form##_divide, form##_divide(x, y), x / y, NONE, bound, NONE) \
    F(form##_exp, form##_exp(x), expl(x), NONE, bound, NONE) \
    F(form##_exp2, form##_exp2(x), exp2l(x), NONE, bound, NONE) \
    F(form##_exp10, form##_exp10(x), exp10l(x), NONE, bound, NONE) \
    F(form##_log, form##_log(x), logl(x), NONE, bound, NONE) \
    F(form##_log2, form##_log2(x), log2l(x), NONE, bound, NONE) \
    F(form##_log10, form##_log10(x), log10l(x), NONE, bound, NONE) \
    F(form##_powr, form##_powr(x, y), power_of_positive(x, y), NONE, bound, NONE) \
    F(form##_recip, form##_recip(x), 1 / x, NONE, bound, NONE) \
    F(form##_rsqrt, form##_rsqrt(x), 1 / sqrtl(x), NONE, bound, NONE) \
    F(form##_sin, form##_sin(fmod(x, 1000)), sinl(fmodl(x, 1000)), NONE, bound, NONE) \
    F(form##_sqrt, form##_sqrt(x), sqrtl(x), NONE, bound, NONE) \
    F(form##_tan, form##_tan(fmod(x, 1000)), tanl(fmodl(x, 1000)), NONE, bound, NONE)
// clang-format on

#define DEFINE_REFERENCE(name, call, expression, ...)                                        \
    static long double reference_##name(const precision *type, long double x, long double y, \
                                        long double z, int n)                                \
    {                                                                                        \
        (void)type, (void)x, (void)y, (void)z, (void)n;                                      \
        return expression;                                                                   \
    }
EACH_FUNCTION(DEFINE_REFERENCE)

#define ROW(name, call, expression, ...) {#name, #call, reference_##name, {__VA_ARGS__}},
const math_function math_functions[] = {EACH_FUNCTION(ROW)};
const size_t math_function_count = COUNT_OF(math_functions);

// Programs pass these to acos and sqrt(1 - x^2), where one ulp too many would give NaN.
static bool is_bounded_by_one(const math_function *function)
{
    static const char *const names[] = {"sin",    "cos",           "sinpi", "cospi",
                                        "sincos", "sincos_cosine", "tanh",  "erf"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(function->name, names[i]) == 0)
            return true;
    return false;
}

double math_function_error(const math_function *function, const precision *type, const sample *at,
                           long double result)
{
    long double exact = function->reference(type, at->x, at->y, at->z, at->n);
    long double rounded = precision_round(type, exact);
    if (isnan(exact) || isnan(result))
        return isnan(exact) && isnan(result) ? 0 : INFINITY;

    // Such as cos(0), tanh(inf), pow(x, 0) and the zeros and poles of every function.
    bool is_power = strstr(function->name, "pow") != NULL;
    bool prescribed = exact == rounded && (at->x == 0 || isinf(at->x) || exact == 0 ||
                                           isinf(exact) || (is_power && exact == 1 && at->x == 1));
    prescribed |= is_power && exact == 1 && at->y == 0 && at->n == 0;
    if (is_bounded_by_one(function) && fabsl(result) > 1)
        return INFINITY;
    if (prescribed || function->bounds[type->id] == 0)
        return result == rounded && !signbit(result) == !signbit(rounded) ? 0 : INFINITY;

    long double overflow = ldexpl(1, type->greatest_exponent + 1);
    if (isinf(result) && result == rounded)
        return 0;
    if (isinf(result))
        result = copysignl(overflow, result);
    return fabsl(result - exact) / precision_ulp(type, exact);
}
