#include "math/precision.h"

#include <math.h>

const precision precisions[PRECISION_COUNT] = {
    {HALF, "half", 2, 11, -14, 15},
    {FLOAT, "float", 4, 24, -126, 127},
    {DOUBLE, "double", 8, 53, -1022, 1023},
};

long double precision_round(const precision *type, long double value)
{
    return type->id == HALF ? (_Float16)value : type->id == FLOAT ? (float)value : (double)value;
}

long double precision_ulp(const precision *type, long double value)
{
    int exponent = ilogbl(value);
    exponent = exponent < type->least_exponent ? type->least_exponent : exponent;
    exponent = exponent > type->greatest_exponent ? type->greatest_exponent : exponent;
    return ldexpl(1, exponent + 1 - type->digits);
}

long double precision_next(const precision *type, long double value, long double toward)
{
    if (value == toward || isnan(value) || isnan(toward))
        return isnan(value) ? value : toward;
    if (isinf(value))
        value = copysignl(ldexpl(1, type->greatest_exponent + 1), value);
    long double step = precision_ulp(type, nextafterl(value, toward));
    long double next = precision_round(type, toward > value ? value + step : value - step);
    return next == 0 ? copysignl(0, value) : next;
}

void precision_store(const precision *type, void *array, size_t index, long double value)
{
    if (type->id == HALF)
        ((_Float16 *)array)[index] = value;
    else if (type->id == FLOAT)
        ((float *)array)[index] = value;
    else
        ((double *)array)[index] = value;
}

long double precision_load(const precision *type, const void *array, size_t index)
{
    if (type->id == HALF)
        return ((const _Float16 *)array)[index];
    return type->id == FLOAT ? ((const float *)array)[index] : ((const double *)array)[index];
}
