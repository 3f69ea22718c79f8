// Every math function, with its reference in long double and the error that it may have.
#pragma once

#include "math/samples.h"

typedef struct math_function {
    const char *name;
    // An expression in x, y, z and the integer n. A second result goes to w, or to the integer k.
    const char *call;
    long double (*reference)(const precision *type, long double x, long double y, long double z,
                             int n);
    // In ulps. Zero is correctly rounded, and NaN means that the type has no such function.
    float bounds[PRECISION_COUNT];
} math_function;

extern const math_function math_functions[];
extern const size_t math_function_count;

// The error of a result in ulps. It is infinite if a prescribed value or sign is missed.
double math_function_error(const math_function *function, const precision *type, const sample *at,
                           long double result);
