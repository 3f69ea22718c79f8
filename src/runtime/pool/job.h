// A job is a range that several threads are working on.
//
// Its leader cuts it into one part per thread. Each thread starts on the part that it had last
// time, whose data is still in its cache and on its node, and then steals from the others. The
// leader waits only for helpers that have arrived, never for one that is still waking.
//
// A gang is a job whose indices may wait for each other, and are no more than its team has workers.
// Each of them gets a thread, whatever else is running.
#pragma once

#include "runtime/pool/pool.h"

typedef struct job job;

// Each returns a job that has room for this thread, which must then call job_leave, or NULL.
job *job_join_as_worker(unsigned unit);
job *job_join_gang(unsigned unit); // WORKER_NONE joins that of any team
job *job_join_as_guest(const pool_interest *interest);

const team *job_team(const job *self);
// Works until nothing is left to take.
void job_help(job *self);
void job_leave(job *self);

// Calls workers to every job that has room for them.
void job_call_helpers(void);
