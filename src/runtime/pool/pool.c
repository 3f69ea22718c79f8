// Tasks wait in inboxes. Lanes are spread over these, so that busy queues share no lock.
#include "runtime/pool/pool.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/pool/job.h"
#include "runtime/pool/workers.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>

enum {
    INBOX_COUNT = 32,
    GUEST_SEARCH_DEPTH = 16, // a guest looks again and again, so it must not walk a long backlog
};

typedef struct inbox {
    alignas(CPU_SHARING_BYTES) lock guard;
    pool_task *first, *last;
    atomic_uint lined_up;
} inbox;

// Each priority has a run of the inboxes, up to the next one's first.
static const unsigned first_inboxes[POOL_PRIORITIES + 1] = {0, 4, INBOX_COUNT - 4, INBOX_COUNT};

static inbox inboxes[INBOX_COUNT];
static alignas(CPU_SHARING_BYTES) _Atomic uint32_t filled_inboxes;

static void forget_tasks(void)
{
    memset(inboxes, 0, sizeof inboxes);
    filled_inboxes = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_tasks);
}

void pool_lane_init(pool_lane *lane, team workers)
{
    *lane = (pool_lane){.workers = workers};
    pool_lane_prioritise(lane, POOL_MEDIUM);
}

void pool_lane_prioritise(pool_lane *lane, pool_priority priority)
{
    static atomic_uint counts[POOL_PRIORITIES];
    unsigned first = first_inboxes[priority];
    lane->inbox =
        first + atomic_fetch_add(&counts[priority], 1) % (first_inboxes[priority + 1] - first);
}

bool pool_on_worker(void)
{
    return workers_self() != WORKER_NONE;
}

bool pool_has_backlog(void)
{
    return atomic_load_explicit(&filled_inboxes, memory_order_relaxed) != 0;
}

void pool_note_lined_up(const pool_lane *lane)
{
    atomic_fetch_add_explicit(&inboxes[lane->inbox].lined_up, 1, memory_order_relaxed);
}

unsigned pool_burst_progress(void)
{
    uint32_t filled = atomic_load(&filled_inboxes);
    return is_power_of_two(filled) ? atomic_load(&inboxes[__builtin_ctz(filled)].lined_up) : 0;
}

bool pool_submit(pool_task *task)
{
    // A copy, since the task may finish, and its lane go, as soon as it is in the inbox.
    team workers = task->lane->workers;
    if (!workers_ensure_started(workers))
        return false;

    unsigned index = task->lane->inbox;
    inbox *box = &inboxes[index];
    task->next = NULL;
    lock_acquire(&box->guard);
    if (box->last) {
        box->last->next = task;
    } else {
        box->first = task;
        atomic_fetch_or(&filled_inboxes, 1U << index);
    }
    box->last = task;
    lock_release(&box->guard);

    workers_ask(workers);
    return true;
}

// Removes the oldest task that suits a guest with this interest or, without one, the unit's worker.
static pool_task *take_task(unsigned index, const pool_interest *interest, unsigned unit)
{
    inbox *box = &inboxes[index];
    lock_acquire(&box->guard);
    pool_task *before = NULL, *task = box->first;
    for (unsigned depth = 0; task; depth++) {
        if (interest ? pool_is_of_interest(interest, task->lane, task->ticket)
                     : team_has(task->lane->workers, unit))
            break;
        before = task;
        task = interest && depth == GUEST_SEARCH_DEPTH ? NULL : task->next;
    }
    if (task) {
        *(before ? &before->next : &box->first) = task->next;
        if (box->last == task)
            box->last = before;
        if (!box->first)
            atomic_fetch_and(&filled_inboxes, ~(1U << index));
    }
    lock_release(&box->guard);
    return task;
}

// Each search starts one inbox further on, so that none starves among those of one priority.
static pool_task *find_task(unsigned unit)
{
    static _Thread_local unsigned turns[POOL_PRIORITIES];
    uint32_t filled = atomic_load(&filled_inboxes);
    for (unsigned priority = 0; filled && priority < POOL_PRIORITIES; priority++) {
        unsigned first = first_inboxes[priority], count = first_inboxes[priority + 1] - first;
        unsigned *turn = &turns[priority];
        for (unsigned i = 0; i < count; i++) {
            *turn = *turn + 1 == count ? 0 : *turn + 1;
            pool_task *task =
                filled >> (first + *turn) & 1 ? take_task(first + *turn, NULL, unit) : NULL;
            if (task)
                return task;
        }
    }
    return NULL;
}

static void pass_on_tasks(void)
{
    for (uint32_t filled = atomic_load(&filled_inboxes); filled; filled &= filled - 1) {
        inbox *box = &inboxes[__builtin_ctz(filled)];
        lock_acquire(&box->guard);
        team workers = box->first ? box->first->lane->workers : (team){0};
        lock_release(&box->guard);
        workers_ask(workers);
    }
}

static void become_free(void *unused)
{
    (void)unused;
    workers_end();
}

bool pool_work(void)
{
    // Tasks come before jobs that are hiring, which already have a thread. But a gang's may spin.
    job_place place;
    bool joined = job_accept(workers_take_invitation(), &place) || job_join_hiring(true, &place);
    pool_task *task = joined ? NULL : find_task(workers_self());
    joined = joined || (!task && job_join_hiring(false, &place));
    if (task || joined)
        job_pass_on(workers_begin());
    if (workers_was_asked())
        pass_on_tasks();
    if (!task && !joined)
        return false;

    workers_place(task ? task->lane->workers : place.joined.parts.workers);
    if (task)
        task->run(task);
    else
        job_help(&place, become_free, NULL);
    workers_end();
    return true;
}

static void stop_looking(pool_lane *lane)
{
    atomic_fetch_sub(&lane->guests, 1);
    job_replace_guest(lane);
}

static void resume_looking(void *lane)
{
    atomic_fetch_add(&((pool_lane *)lane)->guests, 1);
}

static guest_welcome help_as_guest(const pool_interest *interest)
{
    job_place place;
    guest_welcome welcome = job_join_as_guest(interest, &place);
    if (welcome == GUEST_SEATED) {
        stop_looking(interest->lane);
        job_help(&place, resume_looking, interest->lane);
    }
    return welcome;
}

static pool_task *search_as_guest(const pool_interest *interest)
{
    unsigned index = interest->lane->inbox;
    uint64_t deadline = 0;
    while (!interest->satisfied(interest->data)) {
        bool filled = atomic_load(&filled_inboxes) >> index & 1;
        pool_task *task = filled ? take_task(index, interest, WORKER_NONE) : NULL;
        if (task)
            return task;
        guest_welcome welcome = help_as_guest(interest);
        if (welcome == GUEST_IN_THE_WAY)
            break;
        if (welcome == GUEST_SEATED || deadline == 0)
            deadline = clock_nanoseconds() + SPIN_NANOSECONDS;
        else if (machine_get()->unit_count == 1 || clock_nanoseconds() > deadline)
            break;
        cpu_relax();
    }
    return NULL;
}

pool_task *pool_attend(const pool_interest *interest)
{
    atomic_fetch_add(&interest->lane->guests, 1);
    pool_task *task = search_as_guest(interest);
    stop_looking(interest->lane);
    return task;
}
