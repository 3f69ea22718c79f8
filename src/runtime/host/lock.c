#include "runtime/host/lock.h"

#include "isa/cpu.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

// A held lock's word names the generation that took it, above this bit.
enum {
    CONTENDED = 1,
    LOCK_SPINS = 100
};

static uint32_t generation;

static void count_fork(void)
{
    generation++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

uint32_t fork_generation(void)
{
    return generation;
}

void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t nanoseconds)
{
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected,
            nanoseconds == FUTEX_FOREVER ? NULL : &limit);
}

void futex_wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static bool try_lock(lock *mutex, uint32_t held)
{
    uint32_t unlocked = 0;
    return atomic_compare_exchange_strong(&mutex->word, &unlocked, held);
}

void lock_acquire(lock *mutex)
{
    uint32_t held = (generation + 1) << 1;
    if (try_lock(mutex, held))
        return;
    for (int spin = 0; spin < LOCK_SPINS; spin++) {
        cpu_relax();
        if (atomic_load_explicit(&mutex->word, memory_order_relaxed) == 0 && try_lock(mutex, held))
            return;
    }
    while ((atomic_exchange(&mutex->word, held | CONTENDED) & ~CONTENDED) == held)
        futex_wait(&mutex->word, held | CONTENDED, FUTEX_FOREVER);
}

void lock_release(lock *mutex)
{
    if (atomic_exchange(&mutex->word, 0) & CONTENDED)
        syscall(SYS_futex, &mutex->word, FUTEX_WAKE_PRIVATE, 1);
}
