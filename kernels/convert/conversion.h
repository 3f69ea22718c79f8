// What the conversions share. S is a source type and D a destination type.
#pragma once

#include "overloads.h"

// M(suffix, ...) for the default rounding mode and each explicit one.
#define EACH_ROUNDING(M, ...) \
    M(, __VA_ARGS__)          \
    M(_rte, __VA_ARGS__) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)

// convert_<D><n><suffix>(S<n> x), which returns `value`.
#define DEFINE_CONVERSION(S, n, D, suffix, value) \
    OVERLOAD D##n convert_##D##n##suffix(S##n x)  \
    {                                             \
        return value;                             \
    }

// A comparison's result, as a condition for choosing between vectors of another type.
#define CONDITION_FOR(T, n, comparison) CAST(SIGNED(T, n), n, comparison)

// Bits of precision.
#define DIGITS(T) DIGITS_##T
#define DIGITS_half HALF_MANT_DIG
#define DIGITS_float FLT_MANT_DIG
#define DIGITS_double DBL_MANT_DIG
