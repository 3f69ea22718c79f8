#include "runtime/variants/background.h"

#include "base/numbers.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"
#include "runtime/host/machine.h"
#include "runtime/host/thread.h"
#include "runtime/pool/pool.h"

#include <pthread.h>

enum {
    // A kernel that is launched as soon as it is made knows its facts, and needs no guess.
    QUIET_NANOSECONDS = 3000000,
    LONGEST_NAP_NANOSECONDS = 200000000,
    MAX_SPECULATIVE_THREADS = 8, // each has a compiler, with the memory that it takes
};

// Each urgency has its own threads.
typedef struct errand_queue {
    lock guard;
    errand *first, *last;
    unsigned threads;
} errand_queue;

static errand_queue queues[ERRAND_URGENCIES];
static _Atomic uint64_t last_launch_end;

static void forget_errands(void)
{
    for (errand_urgency urgency = 0; urgency < ERRAND_URGENCIES; urgency++)
        queues[urgency] = (errand_queue){0};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_errands);
}

void background_note_launch(uint64_t end)
{
    atomic_store_explicit(&last_launch_end, end, memory_order_relaxed);
}

static void wait_for_idle_cores(const errand *next)
{
    _Atomic uint32_t never = 0;
    for (uint64_t nap = QUIET_NANOSECONDS;; nap = min_u64(2 * nap, LONGEST_NAP_NANOSECONDS)) {
        uint64_t since =
            max_u64(next->submitted, atomic_load_explicit(&last_launch_end, memory_order_relaxed));
        if (!pool_is_sharing_work() && clock_nanoseconds() >= since + QUIET_NANOSECONDS)
            return;
        futex_wait(&never, 0, nap);
    }
}

// Returns NULL when the thread is to end.
static errand *take(errand_queue *queue)
{
    lock_acquire(&queue->guard);
    errand *next = queue->first;
    if (next)
        queue->first = next->next;
    else
        queue->threads--;
    lock_release(&queue->guard);
    return next;
}

static void serve(void *data)
{
    errand_queue *queue = data;
    for (errand *next; (next = take(queue));) {
        if (queue == &queues[ERRAND_SPECULATIVE])
            wait_for_idle_cores(next);
        next->run(next);
    }
}

static unsigned most_threads(errand_urgency urgency)
{
    unsigned units = machine_get()->unit_count;
    return urgency == ERRAND_EARNED ? max_u64(units / 4, 1)
                                    : min_u64(units - 1, MAX_SPECULATIVE_THREADS);
}

bool background_submit(errand *self, errand_urgency urgency)
{
    errand_queue *queue = &queues[urgency];
    self->next = NULL;
    self->submitted = clock_nanoseconds();
    lock_acquire(&queue->guard);
    if (queue->threads < most_threads(urgency))
        queue->threads += thread_start("weft-compile", serve, queue);
    bool accepted = queue->threads > 0;
    if (accepted) {
        *(queue->first ? &queue->last->next : &queue->first) = self;
        queue->last = self;
    }
    lock_release(&queue->guard);
    return accepted;
}
