// The threads of the pool: starting, idling and waking.
//
// Each worker has a mailbox on a cache line of its own, and while it is idle watches only that.
// Whoever has work picks a worker that is not busy, and writes there: it asks the worker to look
// for tasks, or invites it to a job. Two threads may ask the same worker, so one that was asked
// passes on the tasks that it leaves. A worker looks for work whenever it ceases to be busy.
#pragma once

#include "runtime/host/machine.h"
#include "runtime/pool/team.h"

enum {
    WORKER_NONE = MACHINE_MAX_UNITS,
    INVITATION_BITS = 27,
};

// How long a thread spins before it sleeps: a little more than sleeping and waking would cost.
enum {
    SPIN_NANOSECONDS = 50000
};

// The calling thread's unit, or WORKER_NONE.
unsigned workers_self(void);

// Sees that at least one member has a thread.
bool workers_ensure_started(team workers);
// Sees that a member looks for tasks, unless all are busy.
void workers_ask(team workers);
// Gives an invitation, which is not zero, to the first of units [first, end) that is free.
bool workers_invite(unsigned first, unsigned end, uint32_t invitation);

// The rest is for the calling worker.
// Removes and returns its invitation, or zero.
uint32_t workers_take_invitation(void);
// Whether it has been asked since it last called this.
bool workers_was_asked(void);
// Marks it as busy, and returns the invitation that has come meanwhile, or zero.
uint32_t workers_begin(void);
// Moves it to the right CPUs for the team's work.
void workers_place(team workers);
// Marks it as free, if it is not yet.
void workers_end(void);

// Finds and does one piece of work, and returns whether there was any. Defined by pool.c.
bool pool_work(void);
// If just one inbox has tasks, a count of what has been lined up behind them; otherwise zero.
// Defined by pool.c.
unsigned pool_burst_progress(void);
