// Counts what the pool's threads do to shared cache lines.
//
// Time runs in slow motion, and a thread that spins is made to nap. So hundreds of threads advance
// side by side on any machine, much as if each had a core.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A transfer is an atomic operation on a line that another thread has written since this one last
// had it.
typedef struct reading {
    unsigned chain;         // the most transfers that had to follow one another
    unsigned line_writes;   // the most times that one line went to another thread, to be written
    unsigned parts_visited; // the most lines of a job's parts that one thread touched
    unsigned wakes, wakes_by_one;
} reading;

void *meter_access(void *place, bool writes);

void meter_start(void);
reading meter_read(void);

// These are in the pool's time.
void meter_sleep(uint64_t nanoseconds);
void meter_skip(uint64_t nanoseconds);
