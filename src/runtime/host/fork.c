#include "runtime/host/fork.h"

#include "runtime/host/clock.h"
#include "runtime/host/lock.h"

#include <pthread.h>

enum {
    SECTION = 1,
    FORK = 1 << 16,
    // A library's constructor that forks holds the linker's lock, for which a section may be
    // waiting. That section has changed nothing yet, and would never end.
    PATIENCE_SECONDS = 5,
};

static _Atomic uint32_t under_way; // a sum of SECTION and FORK
// This thread's part of that. A host's own fork handlers may call the driver.
static _Thread_local unsigned own_depth, own_forks;

void fork_defer(void)
{
    if (own_depth++ > 0)
        return;
    for (;;) {
        uint32_t seen = atomic_load(&under_way);
        if (seen >= FORK && !own_forks)
            futex_wait(&under_way, seen, FUTEX_FOREVER);
        else if (atomic_compare_exchange_weak(&under_way, &seen, seen + SECTION))
            return;
    }
}

void fork_allow(void)
{
    if (--own_depth == 0 && atomic_fetch_sub(&under_way, SECTION) >= FORK)
        futex_wake_all(&under_way);
}

static uint32_t own_sections(void)
{
    return own_depth ? SECTION : 0;
}

static void await_sections(void)
{
    own_forks++;
    atomic_fetch_add(&under_way, FORK);
    uint64_t deadline = clock_nanoseconds() + PATIENCE_SECONDS * UINT64_C(1000000000);
    for (;;) {
        uint32_t seen = atomic_load(&under_way);
        uint64_t now = clock_nanoseconds();
        if (seen % FORK <= own_sections() || now >= deadline)
            return;
        futex_wait(&under_way, seen, deadline - now);
    }
}

static void resume_in_parent(void)
{
    own_forks--;
    atomic_fetch_sub(&under_way, FORK);
    futex_wake_all(&under_way);
}

static void resume_in_child(void)
{
    own_forks = 0;
    under_way = own_sections();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(await_sections, resume_in_parent, resume_in_child);
}
