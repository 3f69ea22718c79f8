// Runs a generated kernel in this process, on whatever the environment selects.
#pragma once

#include "differential/plan.h"

// What the kernel left in each buffer, round after round, with every NaN made the same.
typedef struct launch_results {
    unsigned round_count;
    size_t bytes[BUFFER_COUNT]; // of one round; zero for those that it cannot write
    char data[BUFFER_COUNT][MAX_BUFFER_BYTES];
} launch_results;

// Each buffer touches an unmapped page. Ends the process if the build or the launch fails.
void launch_run(const plan *kernel, launch_size size, const char *source, launch_results *results);
