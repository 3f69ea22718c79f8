#include "runtime/pool/workers.h"

#include "isa/cpu.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/host/thread.h"
#include "runtime/host/topology.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <unistd.h>

enum {
    GRACE_NANOSECONDS = 1000,
    MAX_GRACE_PERIODS = 8,
    MAX_BURST_PERIODS = 300,
    POLITE_AFTER_NANOSECONDS = 4000,
};

// The flags of a mailbox, below its invitation. Zero is a unit without a thread.
enum {
    HAS_THREAD = 1,
    AWAKE = 2, // whoever sets this must rouse the worker
    BUSY = 4,  // nobody else writes to the mailbox
    ASKED = 8,
    INVITATION_SHIFT = 4,
    FREE = HAS_THREAD | AWAKE,
};

// A worker's perch is one more than the CPU on which it has been spinning for a while, or these.
enum {
    PERCH_NONE = 0,
    PERCH_HELD = -1, // another thread is moving it
    PERCH_MOVED = -2,
};

static struct worker {
    alignas(CPU_SHARING_BYTES) _Atomic uint32_t mailbox;
    _Atomic uint32_t alarm; // counts the times that it was woken
    atomic_int perch;
    // For whoever rouses or moves it.
    pthread_t thread;
    bool roams, was_steered;
} crew[MACHINE_MAX_UNITS];

static _Thread_local struct {
    unsigned unit;
    bool bound; // to its own CPU
    bool is_busy, was_asked;
} self = {.unit = WORKER_NONE};

// Reading first leaves the pages of units that do not exist untouched.
static void forget_workers(void)
{
    for (unsigned unit = 0; unit < MACHINE_MAX_UNITS; unit++)
        if (crew[unit].mailbox)
            crew[unit].mailbox = crew[unit].perch = 0;
    self.unit = WORKER_NONE;
    self.is_busy = false;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

static uint32_t own_mail(void)
{
    return atomic_load(&crew[self.unit].mailbox);
}

static bool is_invited(void)
{
    return own_mail() >> INVITATION_SHIFT;
}

// Workers roam their node, since the system knows best which cores other processes leave free.
static void choose_cpus(bool bound)
{
    cpu_mask cpus;
    topology_cpus(self.unit, bound ? REACH_CPU : REACH_NODE, &cpus);
    cpu_mask_apply(&cpus);
    self.bound = bound;
}

static void leave_perch(void)
{
    atomic_int *perch = &crew[self.unit].perch;
    int seen;
    while (seen = atomic_load(perch),
           seen == PERCH_HELD || !atomic_compare_exchange_weak(perch, &seen, PERCH_NONE))
        sched_yield();
    if (seen == PERCH_MOVED)
        choose_cpus(false);
}

static bool look_for_mail(void)
{
    for (int i = 0; i < 16; i++) {
        if (own_mail() != FREE)
            return true;
        cpu_relax();
    }
    return false;
}

// When cores are oversubscribed, the thread that would bring work may need this one.
static bool look_politely(void)
{
    if (!self.bound)
        atomic_store(&crew[self.unit].perch, sched_getcpu() + 1);
    sched_yield();
    bool has_mail = look_for_mail();
    leave_perch();
    return has_mail;
}

static bool spin_for_mail(void)
{
    uint64_t start = clock_nanoseconds();
    for (uint64_t spent = 0; spent < 2 * SPIN_NANOSECONDS; spent = clock_nanoseconds() - start)
        if (spent > POLITE_AFTER_NANOSECONDS ? look_politely() : look_for_mail())
            return true;
    return false;
}

// Returns whether there was a new request.
static bool collect_request(void)
{
    if (!(own_mail() & ASKED))
        return false;
    atomic_fetch_and(&crew[self.unit].mailbox, ~ASKED);
    self.was_asked = true;
    return true;
}

// Moving a task to another core costs microseconds of cache misses, and its submitter is often just
// about to wait, and run it. So a worker lets the news grow old first, looking seldom.
static void let_news_settle(void)
{
    if (is_invited())
        return;
    collect_request();
    for (int period = 1; period <= MAX_BURST_PERIODS; period++) {
        unsigned progress = pool_burst_progress();
        for (uint64_t end = clock_nanoseconds() + GRACE_NANOSECONDS; clock_nanoseconds() < end;) {
            if (is_invited())
                return;
            cpu_relax();
        }
        bool is_fresh = period < MAX_GRACE_PERIODS && collect_request();
        if (!is_fresh && pool_burst_progress() == progress)
            return;
    }
}

static bool change_mail(uint32_t from, uint32_t to)
{
    return atomic_compare_exchange_strong(&crew[self.unit].mailbox, &from, to);
}

// Returns false if the thread is to end. The next mail for its unit then starts another.
static bool sleep_until_called(void)
{
    struct worker *own = &crew[self.unit];
    uint32_t rung = atomic_load(&own->alarm);
    own->roams = !self.bound;
    own->was_steered = false;
    if (!change_mail(FREE, HAS_THREAD))
        return true;
    while (!thread_sleep(&own->alarm, rung))
        if (change_mail(HAS_THREAD, 0))
            return false;
    if (own->was_steered)
        choose_cpus(false);
    return true;
}

static void run_worker(void *unit)
{
    self.unit = (uintptr_t)unit;
    crew[self.unit].thread = pthread_self();
    atomic_fetch_or(&crew[self.unit].mailbox, HAS_THREAD);
    choose_cpus(false);
    while (self.unit != WORKER_NONE) {
        collect_request();
        if (pool_work())
            continue;
        if (spin_for_mail() || sleep_until_called())
            let_news_settle();
        else
            self.unit = WORKER_NONE;
    }
}

// The workers have a CPU each, so only a thread of the host can be one too many.
static bool is_a_cpu_spare(void)
{
    if (self.unit != WORKER_NONE)
        return true;
    for (unsigned unit = machine_get()->unit_count; unit-- > 0;)
        if (!(atomic_load(&crew[unit].mailbox) & AWAKE))
            return true;
    return false;
}

// For the thread that has set AWAKE. Returns false if the unit has no thread and cannot get one.
static bool rouse(unsigned unit, bool has_thread)
{
    struct worker *sleeper = &crew[unit];
    cpu_mask home;
    topology_cpus(unit, REACH_CACHE, &home);
    if (has_thread) {
        sleeper->was_steered = sleeper->roams && is_a_cpu_spare();
        if (sleeper->was_steered)
            thread_steer_away(sleeper->thread, &home);
        atomic_fetch_add(&sleeper->alarm, 1);
        futex_wake_all(&sleeper->alarm);
        return true;
    }
    char name[16];
    snprintf(name, sizeof name, "weft-%u", unit);
    if (thread_start_on(&home, name, run_worker, (void *)(uintptr_t)unit))
        return true;
    atomic_store(&sleeper->mailbox, 0);
    return false;
}

// A worker that has made way for this thread on its CPU would wait behind it until the job is over,
// even once another CPU is idle.
static void move_if_behind(unsigned unit)
{
    struct worker *other = &crew[unit];
    int perch = atomic_load(&other->perch);
    if (perch <= 0 || perch != sched_getcpu() + 1 ||
        !atomic_compare_exchange_strong(&other->perch, &perch, PERCH_HELD))
        return;
    cpu_mask home;
    topology_cpus(unit, REACH_CACHE, &home);
    thread_steer_away(other->thread, &home);
    atomic_store(&other->perch, PERCH_MOVED);
}

// Returns whether the worker will act on the message. It may already hold the same one.
static bool deliver(unsigned unit, uint32_t message)
{
    uint32_t mail = atomic_load(&crew[unit].mailbox);
    do {
        uint32_t invitation = mail >> INVITATION_SHIFT << INVITATION_SHIFT;
        if (mail & BUSY || invitation)
            return invitation == message;
        if (mail & message)
            return true;
    } while (!atomic_compare_exchange_weak(&crew[unit].mailbox, &mail, mail | message | AWAKE));
    if (!(mail & AWAKE))
        return rouse(unit, mail & HAS_THREAD);
    if (message != ASKED)
        move_if_behind(unit);
    return true;
}

static bool deliver_to_one_of(unsigned first, unsigned end, uint32_t message)
{
    for (unsigned unit = first; unit < end; unit++)
        if (deliver(unit, message))
            return true;
    return false;
}

unsigned workers_self(void)
{
    return self.unit;
}

bool workers_ensure_started(team workers)
{
    for (;;) {
        for (unsigned unit = workers.first; team_has(workers, unit); unit++)
            if (atomic_load(&crew[unit].mailbox) & HAS_THREAD)
                return true;
        if (atomic_compare_exchange_strong(&crew[workers.first].mailbox, &(uint32_t){0}, AWAKE))
            return rouse(workers.first, false);
        usleep(1); // its thread is just starting
    }
}

void workers_ask(team workers)
{
    deliver_to_one_of(workers.first, workers.first + workers.size, ASKED);
}

bool workers_invite(unsigned first, unsigned end, uint32_t invitation)
{
    return deliver_to_one_of(first, end, invitation << INVITATION_SHIFT);
}

uint32_t workers_take_invitation(void)
{
    if (!is_invited())
        return 0;
    uint32_t flags = (1 << INVITATION_SHIFT) - 1;
    return atomic_fetch_and(&crew[self.unit].mailbox, flags) >> INVITATION_SHIFT;
}

bool workers_was_asked(void)
{
    bool was_asked = self.was_asked;
    self.was_asked = false;
    return was_asked;
}

uint32_t workers_begin(void)
{
    uint32_t mail = atomic_exchange(&crew[self.unit].mailbox, FREE | BUSY);
    self.is_busy = true;
    self.was_asked |= mail & ASKED;
    return mail >> INVITATION_SHIFT;
}

void workers_place(team workers)
{
    if (self.bound != workers.confined)
        choose_cpus(workers.confined);
}

void workers_end(void)
{
    // A task that forked continues in the child as an ordinary thread, which is not busy.
    if (self.is_busy)
        atomic_store(&crew[self.unit].mailbox, FREE);
    self.is_busy = false;
}
