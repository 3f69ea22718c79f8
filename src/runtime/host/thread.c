// A process ends with its last thread, so the driver's must not outlast the host's. All is well
// while the host threads that started them live. When one of those ends, a watcher starts, which
// keeps dismissing idle threads until none is left.
#include "runtime/host/thread.h"

#include "base/numbers.h"
#include "runtime/host/lock.h"
#include "runtime/host/machine.h"
#include "runtime/host/stack.h"
#include "runtime/host/system_file.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WATCH_MICROSECONDS = 100000
};

typedef struct thread {
    void (*run)(void *data);
    void *data;
    char name[16];
    lock gate; // its creator holds this until it has steered the thread, and put it on the list
    _Atomic(_Atomic uint32_t *) sleeps_on;
    struct thread *next, **link; // `*link` is this thread
} thread;

// All zero is a process without threads of the driver.
static struct {
    lock guard;
    thread *first;
    bool is_watched;
    sigset_t host_mask; // of the host's thread that ended last
    atomic_uint dismissals;
} threads;

static _Thread_local thread *self; // NULL on the host's threads

static pthread_key_t starter_key; // set on the host's threads that have started one
static bool has_starter_key;

void thread_steer_away(pthread_t other, const cpu_mask *cpus)
{
    cpu_mask others = *cpus;
    cpu_mask_remove(&others, sched_getcpu());
    if (cpu_mask_count(&others))
        pthread_setaffinity_np(other, sizeof others, others.sets);
}

// The host's signals must go to the host's threads. Faults stay unblocked, for its crash handlers.
static bool create(pthread_t *created, void *(*main)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, saved;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    int error = pthread_create(created, &attributes, main, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

static void *thread_main(void *record)
{
    self = record;
    pthread_setname_np(pthread_self(), self->name);
    lock_acquire(&self->gate);
    cpu_mask_apply(machine_cpus());
    self->run(self->data);
    if (!self)
        return NULL; // it forked, and this is the child
    lock_acquire(&threads.guard);
    *self->link = self->next;
    if (self->next)
        self->next->link = self->link;
    lock_release(&threads.guard);
    free(self);
    self = NULL; // the last thread of a process goes on to run the host's exit handlers
    return NULL;
}

// A forked child reads its CPUs here, on a thread of its own.
bool thread_start(const char *name, void (*run)(void *data), void *data)
{
    return thread_start_on(machine_cpus(), name, run, data);
}

bool thread_start_on(const cpu_mask *cpus, const char *name, void (*run)(void *data), void *data)
{
    thread *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (thread){.run = run, .data = data, .link = &threads.first};
    snprintf(added->name, sizeof added->name, "%s", name);
    if (!self && has_starter_key)
        pthread_setspecific(starter_key, &threads);

    lock_acquire(&added->gate);
    pthread_t created;
    if (!create(&created, thread_main, added)) {
        free(added);
        return false;
    }
    thread_steer_away(created, cpus);
    lock_acquire(&threads.guard);
    added->next = threads.first;
    if (added->next)
        added->next->link = &added->next;
    threads.first = added;
    lock_release(&threads.guard);
    lock_release(&added->gate);
    return true;
}

bool thread_sleep(_Atomic uint32_t *word, uint32_t expected)
{
    unsigned dismissals = atomic_load(&threads.dismissals);
    if (self)
        self->sleeps_on = word;
    while (atomic_load(word) == expected && atomic_load(&threads.dismissals) == dismissals)
        futex_wait(word, expected, FUTEX_FOREVER);
    if (self)
        self->sleeps_on = NULL;
    return atomic_load(word) != expected;
}

// Returns the threads of the process that have not ended, or zero if the system does not say.
static unsigned long count_living_threads(void)
{
    static const char count_key[] = "\nThreads:";
    char status[4096];
    system_file_read(status, sizeof status, "/proc/self/status");
    const char *count = strstr(status, count_key);
    bool main_has_ended = strstr(status, "\nState:\tZ");
    return count ? strtoul(count + strlen(count_key), NULL, 10) - main_has_ended : 0;
}

// Returns whether any thread but the watcher is left.
static bool watch_once(void)
{
    lock_acquire(&threads.guard);
    unsigned long own = 1;
    atomic_fetch_add(&threads.dismissals, 1);
    for (thread *each = threads.first; each; each = each->next, own++) {
        _Atomic uint32_t *word = each->sleeps_on;
        if (word)
            futex_wake_all(word);
    }
    bool host_is_gone = count_living_threads() == own;
    sigset_t mask = threads.host_mask;
    threads.is_watched = own > 1;
    lock_release(&threads.guard);
    // A kernel may run for ever, and nobody else is left to take a SIGTERM.
    if (host_is_gone)
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return own > 1;
}

static void *watch(void *unused)
{
    pthread_setname_np(pthread_self(), "weft-watcher");
    do
        usleep(WATCH_MICROSECONDS);
    while (watch_once());
    return unused;
}

static void note_starter_end(void *unused)
{
    (void)unused;
    lock_acquire(&threads.guard);
    pthread_sigmask(SIG_SETMASK, NULL, &threads.host_mask);
    if (threads.first && !threads.is_watched)
        threads.is_watched = create(&(pthread_t){0}, watch, NULL);
    lock_release(&threads.guard);
}

static void forget_threads(void)
{
    memset(&threads, 0, sizeof threads);
    self = NULL;
}

__attribute__((constructor)) static void watch_forks_and_thread_exits(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
    has_starter_key = pthread_key_create(&starter_key, note_starter_end) == 0;
}
