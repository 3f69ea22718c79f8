// Tells how long a range will take, from how long those before it took.
#pragma once

#include "runtime/host/clock.h"
#include "runtime/pool/pool.h"

// On one thread. Zero if there is no telling.
static inline double pace_expected_nanoseconds(const pool_range *range)
{
    uint64_t pace = range->pace ? atomic_load(&range->pace->picoseconds) : 0;
    return (double)pace * range->weight * range->count / 1000;
}

// This thread has run that many indices since `start`.
static inline void pace_note(const pool_range *range, uint64_t indices, uint64_t start)
{
    if (!range->pace || indices == 0)
        return;
    uint64_t pace = (clock_nanoseconds() - start) * 1000 / indices / range->weight;
    atomic_store_explicit(&range->pace->picoseconds, pace + 1, memory_order_relaxed);
}
