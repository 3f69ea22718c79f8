// Estimates what a distributed loop gains from lanes, and chooses their layout.
#pragma once

#include "compiler/loops/lanes.h"

typedef struct loop_gain {
    simd_layout layout;
    double trips;              // as far as they are known, and else a guess
    double scalar, in_lanes;   // cycles for each iteration
    unsigned least_trips;      // with fewer, the scalar loop is faster
    const char *scalar_reason; // NULL if lanes promise a clear gain
} loop_gain;

// `original` is the loop as the kernel has it, with its vector types.
loop_gain gain_estimate(const distribution *plan, const lane_body *body,
                        const loop_control *original);

// Whether it is one of the simple loops that LLVM's own vectoriser does well.
bool gain_suits_llvm(const distribution *plan, const loop_control *original);
