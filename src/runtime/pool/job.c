#include "runtime/pool/job.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/cancellation.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/host/trace.h"
#include "runtime/pool/extras.h"
#include "runtime/pool/head_start.h"
#include "runtime/pool/thread_memory.h"
#include "runtime/pool/workers.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

enum {
    MAX_JOBS = 64,
    SHORT_NANOSECONDS = 8000, // sharing less than this costs more than it saves
    SHORT_CHUNKS = 4,
    CHUNKS_PER_PART = 32, // at least, so that a few slow indices cannot unbalance the threads
};

// Above the count of visitors in a job's door.
enum {
    DOOR_OPEN = 1 << 30,
    LEADER_ASLEEP = 1 << 29,
    VISITORS = LEADER_ASLEEP - 1
};

typedef struct part {
    alignas(CPU_SHARING_BYTES) _Atomic uint64_t next;
    uint64_t end;
    atomic_bool owned;
} part;

// Jobs are reused and never freed, so anyone may try the door. The plain fields hold still for
// those who have entered.
struct job {
    alignas(CPU_SHARING_BYTES) _Atomic uint32_t door;
    atomic_int vacancies;
    _Atomic(pool_lane *) lane;
    const pool_task *task;
    pool_range range;
    uint64_t largest_chunk;
    unsigned part_count;
    part *parts; // one per compute unit
    alignas(CPU_SHARING_BYTES) head_start lead;
};

static job jobs[MAX_JOBS];
static alignas(CPU_SHARING_BYTES) _Atomic uint64_t taken_jobs;
static alignas(CPU_SHARING_BYTES) _Atomic uint64_t hiring_jobs;
static alignas(CPU_SHARING_BYTES) _Atomic uint64_t gangs;

static void forget_jobs(void)
{
    for (uint64_t taken = taken_jobs; taken; taken &= taken - 1)
        jobs[__builtin_ctzll(taken)].door = 0;
    taken_jobs = hiring_jobs = gangs = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_jobs);
}

static uint64_t grain_of(const pool_range *range)
{
    return range->may_wait ? 1 : max_u64(range->grain, 1);
}

static uint64_t bit_of(const job *self)
{
    return UINT64_C(1) << (self - jobs);
}

static void stop_hiring(job *self)
{
    if (atomic_load(&hiring_jobs) & bit_of(self))
        atomic_fetch_and(&hiring_jobs, ~bit_of(self));
}

bool pool_is_sharing_work(void)
{
    return atomic_load_explicit(&taken_jobs, memory_order_relaxed) != 0;
}

bool job_any_hiring(void)
{
    return atomic_load(&hiring_jobs) != 0;
}

static bool enter(job *self)
{
    uint32_t door = atomic_load(&self->door);
    while (door & DOOR_OPEN)
        if (atomic_compare_exchange_weak(&self->door, &door, door + 1))
            return true;
    return false;
}

void job_leave(job *self)
{
    if (atomic_fetch_sub(&self->door, 1) == (LEADER_ASLEEP | 1))
        futex_wake_all(&self->door);
}

const team *job_team(const job *self)
{
    return self->task->lane->workers;
}

static bool is_gang(const job *self)
{
    return self->range.may_wait && self->range.count <= job_team(self)->size;
}

static bool take_vacancy(job *self)
{
    int vacancies = atomic_fetch_sub(&self->vacancies, 1);
    if (vacancies == 1)
        stop_hiring(self);
    return vacancies > 0;
}

static job *join_one_of(uint64_t hiring, unsigned unit)
{
    for (; hiring; hiring &= hiring - 1) {
        job *self = &jobs[__builtin_ctzll(hiring)];
        if (!enter(self))
            continue;
        bool suits = unit == WORKER_NONE ? is_gang(self) : team_has(job_team(self), unit);
        if (suits && take_vacancy(self))
            return self;
        job_leave(self);
    }
    return NULL;
}

job *job_join_as_worker(unsigned unit)
{
    return join_one_of(atomic_load(&hiring_jobs), unit);
}

job *job_join_gang(unsigned unit)
{
    uint64_t open_gangs = atomic_load(&gangs);
    return open_gangs ? join_one_of(open_gangs & atomic_load(&hiring_jobs), unit) : NULL;
}

job *job_join_as_guest(const pool_interest *interest)
{
    for (uint64_t hiring = atomic_load(&hiring_jobs); hiring; hiring &= hiring - 1) {
        job *self = &jobs[__builtin_ctzll(hiring)];
        if (atomic_load(&self->lane) != interest->lane || !enter(self))
            continue;
        if (pool_is_of_interest(interest, self->task) && take_vacancy(self))
            return self;
        job_leave(self);
    }
    return NULL;
}

static void call_helpers(job *self)
{
    int wanted = atomic_load(&self->vacancies) - (int)atomic_load(&self->task->lane->guests);
    if (wanted > 0 && !workers_call(job_team(self), wanted) && is_gang(self))
        extras_call();
}

void job_call_helpers(void)
{
    for (uint64_t hiring = atomic_load(&hiring_jobs); hiring; hiring &= hiring - 1) {
        job *self = &jobs[__builtin_ctzll(hiring)];
        if (enter(self)) {
            call_helpers(self);
            job_leave(self);
        }
    }
}

// Workers are woken from the first upwards, so the last part is the one left for a guest.
static unsigned usual_part(const job *self)
{
    unsigned unit = workers_self();
    return unit == WORKER_NONE ? self->part_count - 1
                               : team_rank(job_team(self), unit) % self->part_count;
}

static unsigned choose_part(job *self)
{
    unsigned index = usual_part(self);
    while (atomic_exchange(&self->parts[index].owned, true))
        index = (index + 1) % self->part_count;
    return index;
}

// Chunks shrink towards the end of a part, so that the threads finish together.
// Returns how many indices this thread ran.
static uint64_t drain(const job *self, part *source, void *memory)
{
    uint64_t done = 0;
    const pool_range *range = &self->range;
    uint64_t first = atomic_load_explicit(&source->next, memory_order_relaxed);
    while (first < source->end) {
        uint64_t left = source->end - first;
        uint64_t chunk = max_u64(range->grain, min_u64(self->largest_chunk, left / 4));
        uint64_t end = first + min_u64(chunk, left);
        if (atomic_compare_exchange_weak(&source->next, &first, end)) {
            range->run(range->data, memory, first, end);
            done += end - first;
            first = end;
        }
    }
    return done;
}

// Neighbouring parts belong to workers of the same node, so they are robbed first.
static uint64_t drain_all(job *self, unsigned own, void *memory)
{
    uint64_t done = 0;
    for (unsigned i = 0; i < self->part_count; i++)
        done += drain(self, &self->parts[(own + i) % self->part_count], memory);
    stop_hiring(self);
    return done;
}

void job_help(job *self)
{
    thread_memory memory;
    if (!thread_memory_take(self->range.memory_bytes, &memory))
        return;
    int cancellation = cancellation_defer();
    cpu_float_state saved = cpu_float_enter();
    unsigned own = choose_part(self);
    head_start_await(&self->lead);
    uint64_t start = trace_begin();
    drain_all(self, own, memory.block.data);
    trace_on_thread("work", self->task->name, start);
    cpu_float_leave(saved);
    cancellation_allow(cancellation);
    thread_memory_return(&memory);
}

static job *take_job(void)
{
    uint64_t taken = atomic_load(&taken_jobs);
    do {
        if (taken == UINT64_MAX)
            return NULL;
    } while (!atomic_compare_exchange_weak(&taken_jobs, &taken, taken | (taken + 1)));

    job *self = &jobs[__builtin_ctzll(~taken)];
    if (!self->parts)
        self->parts = aligned_alloc(alignof(part), machine_get()->unit_count * sizeof(part));
    if (self->parts)
        return self;
    atomic_fetch_and(&taken_jobs, ~bit_of(self));
    return NULL;
}

// A first index that leads is in no part, and counts towards the share of the leader's.
static void cut_into_parts(job *self, uint64_t first, unsigned leaders_part)
{
    const pool_range *range = &self->range;
    unsigned count = self->part_count;
    uint64_t share = (range->count - first) / count, spare = (range->count - first) % count;
    first += range->first_leads;
    for (unsigned i = 0; i < count; i++) {
        part *each = &self->parts[i];
        atomic_store_explicit(&each->next, first, memory_order_relaxed);
        atomic_store_explicit(&each->owned, i == leaders_part, memory_order_relaxed);
        each->end = first += share + (i < spare) - (range->first_leads && i == leaders_part);
    }
    self->largest_chunk = range->may_wait ? 1 : share / CHUNKS_PER_PART;
}

// Returns the leader's part.
static unsigned open_job(job *self, const pool_task *task, const pool_range *range, uint64_t first,
                         unsigned threads)
{
    self->task = task;
    self->range = *range;
    self->range.grain = grain_of(range);
    self->range.first_leads &= first == 0;
    self->part_count = threads;
    // Most indices that wait do so for earlier ones, and only the leader is sure to come.
    unsigned own = range->may_wait ? 0 : usual_part(self);
    cut_into_parts(self, first, own);
    if (self->range.first_leads)
        head_start_arm(&self->lead);
    else
        head_start_end(&self->lead);

    atomic_store_explicit(&self->lane, task->lane, memory_order_relaxed);
    atomic_store_explicit(&self->vacancies, threads - 1, memory_order_relaxed);
    if (is_gang(self))
        atomic_fetch_or(&gangs, bit_of(self));
    // Hire before opening, so that a visitor's stop_hiring cannot come too early.
    atomic_fetch_or(&hiring_jobs, bit_of(self));
    atomic_store(&self->door, DOOR_OPEN);
    workers_announce();
    call_helpers(self);
    return own;
}

static void close_job(job *self)
{
    uint32_t door = atomic_fetch_and(&self->door, ~DOOR_OPEN) & VISITORS;
    uint64_t deadline = door ? clock_nanoseconds() + SPIN_NANOSECONDS : 0;
    for (; door & VISITORS; door = atomic_load(&self->door)) {
        if (clock_nanoseconds() < deadline)
            cpu_relax();
        else if (atomic_compare_exchange_strong(&self->door, &door, door | LEADER_ASLEEP))
            futex_wait(&self->door, door | LEADER_ASLEEP, FUTEX_FOREVER);
    }
    if (is_gang(self))
        atomic_fetch_and(&gangs, ~bit_of(self));
    atomic_fetch_and(&taken_jobs, ~bit_of(self));
}

static unsigned useful_threads(const pool_lane *lane, const pool_range *range, uint64_t count)
{
    if (count / 2 < grain_of(range))
        return 1;
    uint64_t threads = min_u64(lane->workers->size, count / grain_of(range));
    if (lane->is_throttled && !range->may_wait)
        threads = min_u64(threads, max_u64(lane->workers->size / 2, 1));
    if (!range->may_wait)
        threads = min_u64(threads, machine_cpu_count());
    return min_u64(threads, thread_memory_budget() / max_u64(range->memory_bytes, 1));
}

// On one thread. Zero if there is no telling.
static double expected_nanoseconds(const pool_range *range)
{
    uint64_t pace = range->pace ? atomic_load(&range->pace->picoseconds) : 0;
    return (double)pace * range->weight * range->count / 1000;
}

static bool looks_short(const pool_range *range)
{
    double expected = expected_nanoseconds(range);
    return !range->may_wait && expected > 0 && expected < SHORT_NANOSECONDS;
}

static void note_pace(const pool_range *range, uint64_t indices, uint64_t start)
{
    if (!range->pace || indices == 0)
        return;
    uint64_t pace = (clock_nanoseconds() - start) * 1000 / indices / range->weight;
    atomic_store_explicit(&range->pace->picoseconds, pace + 1, memory_order_relaxed);
}

// Runs indices on this thread for as long as the range still looks short. Returns how many.
static uint64_t run_while_short(const pool_task *task, const pool_range *range, void *memory)
{
    uint64_t start = clock_nanoseconds(), done = 0;
    // The first chunk is the smallest, since it is all that a wrong guess costs.
    uint64_t chunk = divide_up(range->count, SHORT_CHUNKS * task->lane->workers->size);
    for (; done < range->count; chunk *= 2) {
        uint64_t end = done + min_u64(chunk, range->count - done);
        range->run(range->data, memory, done, end);
        done = end;
        double projected = (double)(clock_nanoseconds() - start) / done * (range->count - done);
        if (projected > 2 * SHORT_NANOSECONDS)
            break;
    }
    note_pace(range, done, start);
    trace_on_thread("work", task->name, trace_enabled() ? start : 0);
    return done;
}

static void lead(job *self, unsigned own, void *memory)
{
    const pool_range *range = &self->range;
    uint64_t start = clock_nanoseconds();
    if (range->first_leads) {
        head_start_begin(&self->lead, expected_nanoseconds(range) / self->part_count,
                         range->count / self->part_count);
        range->run(range->data, memory, 0, 1);
        head_start_end(&self->lead);
    }
    note_pace(range, range->first_leads + drain_all(self, own, memory), start);
    trace_on_thread("work", self->task->name, trace_enabled() ? start : 0);
}

static void run_rest(const pool_task *task, const pool_range *range, uint64_t first, void *memory)
{
    unsigned threads = useful_threads(task->lane, range, range->count - first);
    job *self = threads > 1 ? take_job() : NULL;
    if (self) {
        lead(self, open_job(self, task, range, first, threads), memory);
        close_job(self);
    } else {
        uint64_t start = trace_begin();
        range->run(range->data, memory, first, range->count);
        trace_on_thread("work", task->name, start);
    }
}

bool pool_run_range(const pool_task *task, const pool_range *range)
{
    thread_memory memory;
    if (!thread_memory_take(range->memory_bytes, &memory))
        return false;
    uint64_t done = 0;
    if (useful_threads(task->lane, range, range->count) > 1 && looks_short(range))
        done = run_while_short(task, range, memory.block.data);
    if (done < range->count)
        run_rest(task, range, done, memory.block.data);
    thread_memory_return(&memory);
    return true;
}
