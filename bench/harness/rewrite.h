// How a rewritten kernel is launched. The variable BENCH_LAUNCH says; unset or empty, as it is.
#pragma once

#include "harness/bench.h"

// Whether it is "svm": buffers become shared virtual memory.
bool rewrite_uses_svm(void);

// "exchanged" reverses the order of the dimensions, and "flattened" joins them into one.
range rewrite_range(range items);

// Defines SIZE_0 and SIZE_1 for a flattened kernel. NULL for any other.
const char *rewrite_options(range items);
