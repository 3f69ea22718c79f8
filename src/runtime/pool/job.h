// A job is a range that several threads are working on, cut up as pool/parts.h describes.
//
// Helpers are recruited down the tree of parts: the leader invites one worker to each side that it
// is not on, and that worker does the same within its side. Each starts on the part that it had
// last time, whose data is still in its cache and on its node, and then steals from the nearest
// others. Where no worker is free, the job is marked as hiring, for those that become so.
//
// The leader waits for the work, not for the helpers. They work from a copy of the job, and may
// touch the range's data only while they hold a chunk of it.
//
// A gang is a job whose indices may wait for each other, and are no more than its team has workers.
// Each of them gets a thread, whatever else is running.
#pragma once

#include "runtime/pool/head_start.h"
#include "runtime/pool/parts.h"
#include "runtime/pool/pool.h"
#include "runtime/pool/thread_memory.h"

typedef struct job {
    parts parts;
    uint64_t offset; // from a position to its index
    void (*run)(void *data, void *memory, uint64_t first, uint64_t end);
    void *data;
    size_t memory_bytes;
    const pool_lane *lane;
    uint64_t ticket;
    const char *name;
    uint16_t slot, leaders_part;
    int16_t leaders_cpu; // when it began
    uint8_t leading;     // indices that get a head start
    bool may_wait;
} job;

// A seat in a job, and the memory to work with.
typedef struct job_place {
    job joined;
    unsigned part;
    branch side; // the parts around it for which this thread recruits
    thread_memory memory;
} job_place;

// Runs the range from index `first` on that many threads, if they come. Returns false, having run
// nothing, if there are too many jobs.
bool job_lead(const pool_task *task, const pool_range *range, uint64_t first, unsigned threads,
              void *memory);

// Each returns whether it found this thread a place, which it must then give to job_help.
bool job_accept(uint32_t invitation, job_place *place);
bool job_join_hiring(bool only_gangs, job_place *place); // an extra thread joins that of any team

typedef enum guest_welcome {
    GUEST_SEATED, // it too must give its place to job_help
    GUEST_UNNEEDED,
    GUEST_IN_THE_WAY, // it has taken the leader's CPU, and had better sleep
} guest_welcome;
guest_welcome job_join_as_guest(const pool_interest *interest, job_place *place);

// For a worker that has other work: invites another. Accepts zero.
void job_pass_on(uint32_t invitation);

// Works until nothing is left to take, and then calls `on_leaving`, if given. That is before the
// leader can see this thread's last chunk done, and seek helpers for its next job.
void job_help(job_place *place, void (*on_leaving)(void *data), void *data);

// For a guest that stops looking: invites workers to the seats that were kept for it.
void job_replace_guest(const pool_lane *lane);
// Whether a gang that found too few workers still has room.
bool job_gang_lacks_threads(void);
