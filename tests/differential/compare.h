// Runs a kernel on the oracle and under one other setting, and compares the results bit for bit.
#pragma once

#include "base/arena.h"
#include "differential/worker.h"

typedef struct trial {
    worker *oracle, *subject;
    uint64_t seed;
    launch_size size;
} trial;

typedef struct verdict {
    const char *failure; // its kind, or NULL if all is well
    const char *detail;
} verdict;

verdict compare_run_oracle(arena *memory, trial run, const char *source);
// The oracle must have run the same launch last. A forced width that was not used is a failure.
verdict compare_run_subject(arena *memory, trial run, const char *source);
