#pragma once

#include "isa/sets.h"

// Indices into architecture_x86_64.sets.
enum {
    SET_SSE2,
    SET_AVX,
    SET_AVX2, // with FMA and F16C
    SET_AVX512,
};
