// The worker threads. They run tasks, and a running task may share a range of indices among them.
//
// Workers start when first needed, spin briefly when idle and then sleep. A thread of the host
// that waits for some tasks may be a guest: it runs those tasks, and parts of their ranges, itself.
#pragma once

#include "runtime/pool/team.h"

#include <stdatomic.h>
#include <stddef.h>

// A source of tasks, such as a command queue.
typedef struct pool_lane {
    team workers;
    unsigned inbox;
    bool is_throttled;  // its ranges take at most half of the workers, unless they may wait
    atomic_uint guests; // that are looking for work right now
} pool_lane;

typedef struct pool_task {
    void (*run)(struct pool_task *task);
    pool_lane *lane;
    uint64_t ticket;  // how guests name it; zero keeps it from them
    const char *name; // for the trace
    struct pool_task *next;
} pool_task;

// How long the work of some ranges took lately. All zero knows nothing.
typedef struct pool_pace {
    _Atomic uint64_t picoseconds; // for each unit of weight
} pool_pace;

typedef struct pool_range {
    uint64_t count;
    // The fewest indices that are worth handing to another thread: some microseconds of work.
    // Zero means one.
    uint64_t grain;
    size_t memory_bytes;
    // Runs [first, end), in OpenCL's floating-point environment. `memory` is the calling thread's
    // own: `memory_bytes` with arbitrary contents, aligned to WEFT_ALIGNMENT.
    void (*run)(void *data, void *memory, uint64_t first, uint64_t end);
    void *data;
    // Optional. With it, a range that looks short starts on one thread, and is shared only if it
    // turns out to be long.
    pool_pace *pace;
    uint64_t weight; // of each index, in the units of `pace`
    // The first indices get a head start, as pool/head_start.h describes.
    bool first_leads;
    // An index may spin until another has acted. They are then handed out one at a time, whatever
    // the grain and the pace, so as many as the lane has workers can be running at once.
    bool may_wait;
} pool_range;

static inline uint64_t pool_grain(const pool_range *range)
{
    return range->may_wait || range->grain == 0 ? 1 : range->grain;
}

// The tasks that a guest waits for.
typedef struct pool_interest {
    pool_lane *lane;
    uint64_t first_ticket, last_ticket;
    bool (*satisfied)(void *data);
    void *data;
} pool_interest;

static inline bool pool_is_of_interest(const pool_interest *interest, const pool_lane *lane,
                                       uint64_t ticket)
{
    return lane == interest->lane && ticket >= interest->first_ticket &&
           ticket <= interest->last_ticket;
}

typedef enum pool_priority {
    POOL_HIGH,
    POOL_MEDIUM,
    POOL_LOW,
    POOL_PRIORITIES
} pool_priority;

// With medium priority.
void pool_lane_init(pool_lane *lane, team workers);
// Before the lane's first task. A free worker takes a task of the highest priority that has any.
void pool_lane_prioritise(pool_lane *lane, pool_priority priority);

// Has a worker run the task. Returns false if the system would not start a thread for it.
bool pool_submit(pool_task *task);

// Says that a future task has been lined up behind another. While that happens several times a
// microsecond, workers keep off for a little: sharing the lane would slow both sides.
void pool_note_lined_up(const pool_lane *lane);

// Runs a range for the task that this thread is running, with as many of the lane's workers as are
// worth waking, and returns when all of it is done. Returns false, having run nothing, if there is
// not enough memory.
bool pool_run_range(const pool_task *task, const pool_range *range);

// Makes this thread a guest, which helps with the ranges of its tasks. Returns a task that no
// worker has started, for the caller to run, or NULL when satisfied or after a while without work.
pool_task *pool_attend(const pool_interest *interest);

bool pool_on_worker(void);
// Whether any range is being shared among threads right now.
bool pool_is_sharing_work(void);
// Whether any task is waiting for a worker.
bool pool_has_backlog(void);
