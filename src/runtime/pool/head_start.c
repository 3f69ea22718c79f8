#include "runtime/pool/head_start.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/clock.h"

#include <sched.h>
#include <unistd.h>

enum {
    SHARE_OF_JOB = 32,
    SHARE_OF_INDICES = 128,
    SHORTEST_NANOSECONDS = 200, // a helper takes about that long to come
    MANY_INDICES = 8,           // for each thread
    SET_UP_NANOSECONDS = 100000,
    LONGEST_NANOSECONDS = 1000000, // the first store may have to wait for a huge page
    YIELD_AFTER_NANOSECONDS = 20000,
};

uint8_t head_start_indices(uint64_t indices_each)
{
    return min_u64(max_u64(indices_each / SHARE_OF_INDICES, 1), UINT8_MAX);
}

void head_start_arm(head_start *self)
{
    atomic_store_explicit(&self->ends, UINT64_MAX, memory_order_relaxed);
}

void head_start_begin(head_start *self, uint64_t job_nanoseconds, uint64_t indices_each)
{
    uint64_t shortest = indices_each >= MANY_INDICES ? SET_UP_NANOSECONDS : SHORTEST_NANOSECONDS;
    uint64_t length = job_nanoseconds ? job_nanoseconds / SHARE_OF_JOB : LONGEST_NANOSECONDS;
    length = min_u64(max_u64(length, shortest), LONGEST_NANOSECONDS);
    atomic_store_explicit(&self->ends, clock_nanoseconds() + length, memory_order_relaxed);
}

void head_start_end(head_start *self)
{
    atomic_store_explicit(&self->ends, 0, memory_order_release);
}

void head_start_await(head_start *self)
{
    if (!atomic_load(&self->ends))
        return;
    // A helper that has just been woken may have taken the leader's CPU.
    uint64_t start = clock_nanoseconds();
    for (uint64_t now = start; now < atomic_load(&self->ends); now = clock_nanoseconds()) {
        if (now - start < YIELD_AFTER_NANOSECONDS)
            cpu_relax();
        else if (now - start < LONGEST_NANOSECONDS)
            sched_yield();
        else
            usleep(1);
    }
}
