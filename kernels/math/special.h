// The error and gamma functions.
#pragma once

#include "math/power.h"

OVERLOAD real erf(real x)
{
    real a = at_most(magnitude(x), BY_PRECISION(4, 6));
    return with_sign_of(expm1_moderate(reduce_exp(a * POLYNOMIAL(a, erf_terms))), x);
}

OVERLOAD real erfc(real x)
{
    real a = at_most(magnitude(x), BY_PRECISION(10.25f, 27.5f));
    real inverse = 1 / (a + 3);
    real factor = POLYNOMIAL((a - 3) * inverse, erfc_terms) * inverse;
    real tail = exp_extended(exact_product(-a, a), factor);
    return x < 0 ? 2 - tail : x == 0 ? 1 : tail;
}

HELPER bool has_negative_gamma(real x)
{
    return x < 0 ? !is_whole(0.5f * __builtin_elementwise_floor(x)) : x == 0 && has_sign(x);
}

// SLEEF underflows too early for negative arguments, and then loses the sign as well. Those step
// towards zero by gamma(x) = gamma(x + 1) / x.
OVERLOAD real tgamma(real x)
{
    real nearer = x, divisor = 1;
    if (RARELY(x < BY_PRECISION(-32, -168)))
        for (int i = 0; i < BY_PRECISION(12, 16); i++)
            divisor *= nearer++;
    return with_sign_of(LANEWISE(tgamma)(nearer) / divisor, has_negative_gamma(x) ? -1 : 1);
}

// SLEEF overflows too early. For such large arguments, Stirling's first terms are all that count.
NOINLINE OVERLOAD real lgamma(real x)
{
    return x > 0x1p100f ? x * (log(x) - 1) : LANEWISE(lgamma)(x);
}

OVERLOAD real lgamma_r(real x, __private int *sign)
{
    bool pole = x <= 0 && is_whole(x);
    *sign = pole ? 0 : has_negative_gamma(x) ? -1 : 1;
    return lgamma(x);
}

VECTORISE_LONG_1(erf)
VECTORISE_LONG_1(erfc)
VECTORISE_LONG_1(tgamma)
VECTORISE_1(real, lgamma, real)
VECTORISE_OUT_1(real, lgamma_r, real, int)
