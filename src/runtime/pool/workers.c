#include "runtime/pool/workers.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/host/thread.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    WAKES_PER_CALL = 2, // a system call each, so large teams wake as a tree
    GRACE_NANOSECONDS = 1000,
    MAX_GRACE_PERIODS = 8,
    MAX_BURST_PERIODS = 300,
    POLITE_AFTER_NANOSECONDS = 4000,
};

typedef _Atomic uint64_t worker_set[TEAM_WORDS];

// All zero is a pool without threads.
static struct {
    alignas(CPU_SHARING_BYTES) atomic_uint announcements;
    alignas(CPU_SHARING_BYTES) worker_set searching;
    alignas(CPU_SHARING_BYTES) worker_set awake;
    alignas(CPU_SHARING_BYTES) worker_set started;
    _Atomic uint32_t alarms[MACHINE_MAX_UNITS]; // each counts the times that its worker was woken
    // Only whoever has added the unit to `awake` may use these.
    struct {
        pthread_t thread;
        bool roams, was_steered;
    } sleepers[MACHINE_MAX_UNITS];
} crew;

static _Thread_local struct {
    unsigned unit;
    bool bound; // to its own CPU
} self = {WORKER_NONE, false};

static void forget_workers(void)
{
    memset(&crew, 0, sizeof crew);
    self.unit = WORKER_NONE;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

// Returns whether the unit was absent.
static bool set_add(worker_set set, unsigned unit)
{
    uint64_t bit = UINT64_C(1) << unit % 64;
    return !(atomic_fetch_or(&set[unit / 64], bit) & bit);
}

static void set_remove(worker_set set, unsigned unit)
{
    atomic_fetch_and(&set[unit / 64], ~(UINT64_C(1) << unit % 64));
}

static unsigned used_words(void)
{
    return divide_up(machine_get()->unit_count, 64);
}

static unsigned count_members(worker_set set, const team *workers)
{
    unsigned count = 0;
    for (unsigned word = used_words(); word-- > 0;)
        count += __builtin_popcountll(atomic_load(&set[word]) & workers->members[word]);
    return count;
}

// Workers roam their node, since the system knows best which cores other processes leave free.
static void choose_cpus(bool bound)
{
    cpu_set_t cpus;
    machine_unit_cpus(self.unit, bound, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    self.bound = bound;
}

static bool spin_for_news(unsigned seen)
{
    uint64_t start = clock_nanoseconds();
    for (uint64_t spent = 0; spent < 2 * SPIN_NANOSECONDS; spent = clock_nanoseconds() - start) {
        for (int i = 0; i < 16; i++) {
            if (atomic_load(&crew.announcements) != seen)
                return true;
            cpu_relax();
        }
        // When cores are oversubscribed, the thread that would bring work may need this one.
        if (spent > POLITE_AFTER_NANOSECONDS)
            sched_yield();
    }
    return false;
}

// Moving a task to another core costs microseconds of cache misses, and its submitter is often just
// about to wait, and run it. So a worker lets the news grow old first, looking seldom.
static void let_news_settle(void)
{
    for (int period = 1; period <= MAX_BURST_PERIODS; period++) {
        unsigned seen = atomic_load(&crew.announcements), progress = pool_burst_progress();
        for (uint64_t end = clock_nanoseconds() + GRACE_NANOSECONDS; clock_nanoseconds() < end;) {
            if (job_any_hiring())
                return;
            cpu_relax();
        }
        bool is_fresh = period < MAX_GRACE_PERIODS && atomic_load(&crew.announcements) != seen;
        if (!is_fresh && pool_burst_progress() == progress)
            return;
    }
}

// Whoever adds a worker to `awake` also makes it a searcher. Returns whether this one did.
static bool stays_awake(unsigned seen)
{
    set_remove(crew.awake, self.unit);
    if (atomic_load(&crew.announcements) == seen || !set_add(crew.awake, self.unit))
        return false;
    set_add(crew.searching, self.unit);
    return true;
}

// Returns false if the thread is to end. The next call for its unit then starts another.
static bool sleep_until_called(unsigned seen)
{
    _Atomic uint32_t *alarm = &crew.alarms[self.unit];
    uint32_t rung = atomic_load(alarm);
    crew.sleepers[self.unit].thread = pthread_self();
    crew.sleepers[self.unit].roams = !self.bound;
    crew.sleepers[self.unit].was_steered = false;
    set_remove(crew.searching, self.unit);
    if (stays_awake(seen))
        return true;
    do {
        if (!thread_sleep(alarm, rung))
            continue;
        if (crew.sleepers[self.unit].was_steered)
            choose_cpus(false);
        return true;
    } while (!set_add(crew.awake, self.unit));

    set_remove(crew.started, self.unit);
    if (!stays_awake(seen))
        return false;
    set_add(crew.started, self.unit);
    return true;
}

static void run_worker(void *unit)
{
    self.unit = (uintptr_t)unit;
    set_add(crew.started, self.unit);
    choose_cpus(false);
    while (self.unit != WORKER_NONE) {
        unsigned seen = atomic_load(&crew.announcements);
        if (pool_work(self.unit))
            continue;
        if (spin_for_news(seen) || sleep_until_called(seen))
            let_news_settle();
        else
            self.unit = WORKER_NONE;
    }
}

static void steer_to_a_spare_cpu(unsigned unit)
{
    unsigned running = self.unit == WORKER_NONE;
    for (unsigned word = used_words(); word-- > 0;)
        running += __builtin_popcountll(atomic_load(&crew.awake[word]));
    if (!crew.sleepers[unit].roams || running > machine_get()->unit_count)
        return;
    cpu_set_t cpus;
    machine_unit_cpus(unit, false, &cpus);
    thread_steer_away(crew.sleepers[unit].thread, cpus);
    crew.sleepers[unit].was_steered = true;
}

// For the thread that has added the unit to `awake`. Returns false if the unit has no thread and
// cannot get one.
static bool rouse(unsigned unit)
{
    set_add(crew.searching, unit);
    if (atomic_load(&crew.started[unit / 64]) >> unit % 64 & 1) {
        steer_to_a_spare_cpu(unit);
        atomic_fetch_add(&crew.alarms[unit], 1);
        futex_wake_all(&crew.alarms[unit]);
        return true;
    }
    char name[16];
    snprintf(name, sizeof name, "weft-%u", unit);
    if (thread_start(name, run_worker, (void *)(uintptr_t)unit))
        return true;
    set_remove(crew.searching, unit);
    set_remove(crew.awake, unit);
    return false;
}

unsigned workers_self(void)
{
    return self.unit;
}

bool workers_ensure_started(const team *workers)
{
    while (count_members(crew.started, workers) == 0) {
        unsigned unit = 0;
        while (!team_has(workers, unit))
            unit++;
        if (set_add(crew.awake, unit))
            return rouse(unit);
        usleep(1); // its thread is just starting or ending
    }
    return true;
}

void workers_announce(void)
{
    atomic_fetch_add(&crew.announcements, 1);
}

bool workers_call(const team *workers, unsigned wanted)
{
    unsigned searching = count_members(crew.searching, workers);
    if (searching >= wanted)
        return true;
    unsigned wakes = min_u64(wanted - searching, WAKES_PER_CALL);
    for (unsigned word = 0, words = used_words(); word < words; word++) {
        uint64_t asleep = workers->members[word] & ~atomic_load(&crew.awake[word]);
        for (; asleep && wakes > 0; asleep &= asleep - 1) {
            unsigned unit = word * 64 + __builtin_ctzll(asleep);
            wakes -= set_add(crew.awake, unit) && rouse(unit);
        }
    }
    return wakes == 0;
}

void workers_begin(const team *workers)
{
    set_remove(crew.searching, self.unit);
    if (self.bound != workers->confined)
        choose_cpus(workers->confined);
}

void workers_end(void)
{
    // A task that forked continues in the child as an ordinary thread.
    if (self.unit != WORKER_NONE)
        set_add(crew.searching, self.unit);
}
