// The threads of the pool: starting, idling and waking.
//
// A worker is asleep, searching or busy. Whoever publishes work announces it, and sleepers are
// woken only as far as the searchers do not suffice. Two publishers may count on one searcher, so
// a worker that takes work calls for others if more is left.
#pragma once

#include "runtime/pool/team.h"

enum {
    WORKER_NONE = MACHINE_MAX_UNITS
};

// How long a thread spins before it sleeps: a little more than sleeping and waking would cost.
enum {
    SPIN_NANOSECONDS = 50000
};

// The calling thread's unit, or WORKER_NONE.
unsigned workers_self(void);

// Sees that at least one member has a thread.
bool workers_ensure_started(const team *workers);
// Tells the searchers that there is new work.
void workers_announce(void);
// Sees that `wanted` members are searching, or begins to: each one woken calls for more.
// Returns false if too many of them are busy.
bool workers_call(const team *workers, unsigned wanted);
// Marks the calling worker as busy with the team's work, and moves it to the right CPUs.
void workers_begin(const team *workers);
// Marks it as searching again.
void workers_end(void);

// Finds and does one piece of work, and returns whether there was any. Defined by pool.c.
bool pool_work(unsigned unit);
// Whether a range is waiting for help. Defined by job.c.
bool job_any_hiring(void);
// If just one inbox has tasks, a count of what has been lined up behind them; otherwise zero.
// Defined by pool.c.
unsigned pool_burst_progress(void);
