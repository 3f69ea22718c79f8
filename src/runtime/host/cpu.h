// All that the runtime knows of instruction sets.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Twice a cache line, since CPUs fetch lines in pairs. Data that threads fight over lies this far
// apart.
#define CPU_SHARING_BYTES 128

// For the body of a spin loop.
static inline void cpu_relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

// A thread's rounding mode, traps, flush-to-zero bits and exception flags.
typedef struct cpu_float_state {
    uint64_t first, second;
} cpu_float_state;

// Switches to OpenCL's floating-point environment and returns the one to restore.
cpu_float_state cpu_float_enter(void);
void cpu_float_leave(cpu_float_state saved);
// Treats denormals as zero until cpu_float_leave is given the result.
cpu_float_state cpu_float_flush_denormals(void);

// As memcpy, but writes around the caches, which saves reading the destination. Call
// cpu_stream_end before another thread may read the bytes.
void cpu_stream_copy(void *to, const void *from, size_t bytes);
void cpu_stream_end(void);
