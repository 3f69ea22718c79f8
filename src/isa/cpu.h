// What the driver's own threads need of the CPU and C cannot say. Each architecture has a cpu.c.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Twice a cache line, since CPUs fetch lines in pairs. Data that threads fight over lies this far
// apart.
#define CPU_SHARING_BYTES 128

// For the body of a spin loop.
void cpu_relax(void);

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

// Pushes the preserved registers, stores the stack pointer in `from`, and pops them from `to`.
void cpu_switch_stacks(void *argument, void **from, void *to);
// Returns a stack pointer, in the zeros below `top`, to which a switch "returns" by calling `start`
// with the switch's `argument`.
void *cpu_prepare_stack(void *top, void (*start)(void *));

// What LLVM calls to convert halves where the CPU has no instruction.
#ifdef __x86_64__
#define CPU_HALF_HELPERS(ROW) \
    ROW(__extendhfsf2) ROW(__truncsfhf2) ROW(__truncdfhf2) ROW(__extendhfdf2)
#else
#define CPU_HALF_HELPERS(ROW)
#endif
