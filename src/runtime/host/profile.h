// WEFT_PROFILE: totals for each kernel, printed on standard error when the process exits.
#pragma once

#include <stdint.h>

// Each does nothing unless a profile is wanted. Kernels of the same name share a row.
void profile_add_launch(const char *kernel, uint64_t nanoseconds, unsigned width);
// The time to make machine code, or to load it from the cache.
void profile_add_kernel_build(const char *kernel, uint64_t nanoseconds);
// The time in a program's build, compile or link step.
void profile_add_program_build(uint64_t nanoseconds);
