// Builds a kernel, launches it once and reads its result.
#pragma once

#include "support/fixture.h"

// The kernel is `k(global T *out, global T *in, uint n)`, without `in` if that is NULL. `n` may be
// an int as well.
typedef struct single_run {
    const char *source;
    size_t items, group; // a group of zero leaves it to the driver
    void *out;           // starts as zeros in the kernel
    size_t out_bytes;
    const void *in;
    size_t in_bytes;
    cl_uint n;
} single_run;

void run_once(const single_run *run);

// Runs one item of a kernel whose only parameter points to an int, and returns that int.
cl_int run_for_int(cl_program program, const char *name);
