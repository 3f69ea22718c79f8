// What the integer and the floating-point min, max and clamp have in common.
#pragma once

#include "overloads.h"

// The forms that bound a vector by scalars.
#define DEFINE_SCALAR_BOUNDS(T, n)              \
    DEFINE_SCALAR_LAST(T, n, min, T, T)         \
    DEFINE_SCALAR_LAST(T, n, max, T, T)         \
    OVERLOAD T##n clamp(T##n x, T low, T high)  \
    {                                           \
        return clamp(x, (T##n)low, (T##n)high); \
    }
