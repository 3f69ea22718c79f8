// A set of CPUs, as long as Linux's longest. The C library's cpu_set_t ends at 1024.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <string.h>

enum {
    CPU_MASK_BITS = 8192
};

typedef struct cpu_mask {
    cpu_set_t sets[CPU_MASK_BITS / CPU_SETSIZE];
} cpu_mask;

static inline bool cpu_mask_has(const cpu_mask *mask, size_t cpu)
{
    return CPU_ISSET_S(cpu, sizeof *mask, mask->sets);
}

// These two ignore a number that is out of range.
static inline void cpu_mask_add(cpu_mask *mask, size_t cpu)
{
    CPU_SET_S(cpu, sizeof *mask, mask->sets);
}

static inline void cpu_mask_remove(cpu_mask *mask, size_t cpu)
{
    CPU_CLR_S(cpu, sizeof *mask, mask->sets);
}

static inline unsigned cpu_mask_count(const cpu_mask *mask)
{
    return CPU_COUNT_S(sizeof *mask, mask->sets);
}

static inline bool cpu_mask_equal(const cpu_mask *a, const cpu_mask *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline void cpu_mask_unite(cpu_mask *mask, const cpu_mask *other)
{
    CPU_OR_S(sizeof *mask, mask->sets, mask->sets, other->sets);
}

static inline void cpu_mask_intersect(cpu_mask *mask, const cpu_mask *other)
{
    CPU_AND_S(sizeof *mask, mask->sets, mask->sets, other->sets);
}

// Confines the calling thread.
static inline void cpu_mask_apply(const cpu_mask *mask)
{
    sched_setaffinity(0, sizeof *mask, mask->sets);
}
