// Arguments for the math functions: every pair of edge values, then seeded random ones that favour
// the places where implementations go wrong.
#pragma once

#include "math/precision.h"

typedef struct sample {
    long double x, y, z;
    int n;
} sample;

// The same on every call.
void samples_fill(const precision *type, sample *samples, size_t count);
