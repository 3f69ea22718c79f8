#include "meter.h"

#include "base/numbers.h"
#include "isa/cpu.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    SLOW_MOTION = 20000,
    LINE_COUNT = 2048,
    HITS_PER_NAP = 64,
    NAP_MICROSECONDS = 4000,
};

typedef struct line {
    uintptr_t number;
    unsigned version;
    const void *writer;
    unsigned round, chain, writes; // the last two are of that round
} line;

static _Thread_local struct {
    unsigned round, chain, parts_visited, wakes, hits;
    struct {
        unsigned version, round;
    } seen[LINE_COUNT];
} own;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static line lines[LINE_COUNT];
static unsigned current_round;
static reading total;
static uintptr_t parts_start, parts_bytes;
static _Atomic uint64_t skipped;

static void begin(void)
{
    pthread_mutex_lock(&guard);
    if (own.round != current_round)
        own.chain = own.parts_visited = own.wakes = 0;
    own.round = current_round;
}

static unsigned find_line(const void *place)
{
    uintptr_t number = (uintptr_t)place / CPU_SHARING_BYTES;
    unsigned index = number % LINE_COUNT;
    while (lines[index].number && lines[index].number != number)
        index = (index + 1) % LINE_COUNT;
    line *found = &lines[index];
    found->number = number;
    if (found->round != current_round)
        found->chain = found->writes = 0;
    found->round = current_round;
    return index;
}

void *meter_access(void *place, bool writes)
{
    begin();
    unsigned index = find_line(place);
    line *shared = &lines[index];
    bool moves = writes ? shared->writer != &own : own.seen[index].version != shared->version;
    own.chain = max_u64(own.chain, shared->chain) + moves;
    if (writes) {
        shared->version++;
        shared->writer = &own;
        shared->chain = own.chain;
        shared->writes += moves;
    }
    bool is_part = (uintptr_t)place - parts_start < parts_bytes;
    own.parts_visited += is_part && own.seen[index].round != current_round;
    own.seen[index].version = shared->version;
    own.seen[index].round = current_round;

    total.chain = max_u64(total.chain, own.chain);
    total.line_writes = max_u64(total.line_writes, shared->writes);
    total.parts_visited = max_u64(total.parts_visited, own.parts_visited);
    pthread_mutex_unlock(&guard);

    own.hits = moves || writes ? 0 : own.hits + 1;
    if (own.hits % HITS_PER_NAP == HITS_PER_NAP - 1)
        usleep(NAP_MICROSECONDS);
    return place;
}

void meter_start(void)
{
    pthread_mutex_lock(&guard);
    current_round++;
    total = (reading){0};
    pthread_mutex_unlock(&guard);
}

reading meter_read(void)
{
    pthread_mutex_lock(&guard);
    reading copy = total;
    pthread_mutex_unlock(&guard);
    return copy;
}

void meter_sleep(uint64_t nanoseconds)
{
    usleep(nanoseconds * SLOW_MOTION / 1000);
}

void meter_skip(uint64_t nanoseconds)
{
    skipped += nanoseconds;
}

// The linker sends the pool's calls of three functions here.
int real_clock_gettime(clockid_t clock, struct timespec *now) __asm__("__real_clock_gettime");
int slow_clock_gettime(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");
void *real_aligned_alloc(size_t alignment, size_t bytes) __asm__("__real_aligned_alloc");
void *allocate_parts(size_t alignment, size_t bytes) __asm__("__wrap_aligned_alloc");
void real_wake(void *word) __asm__("__real_futex_wake_all");
void counted_wake(void *word) __asm__("__wrap_futex_wake_all");

int slow_clock_gettime(clockid_t clock, struct timespec *now)
{
    int error = real_clock_gettime(clock, now);
    uint64_t slow = (now->tv_sec * UINT64_C(1000000000) + now->tv_nsec) / SLOW_MOTION + skipped;
    *now = (struct timespec){slow / 1000000000, slow % 1000000000};
    return error;
}

void *allocate_parts(size_t alignment, size_t bytes)
{
    void *block = real_aligned_alloc(alignment, bytes);
    begin();
    parts_start = (uintptr_t)block;
    parts_bytes = bytes;
    pthread_mutex_unlock(&guard);
    return block;
}

void counted_wake(void *word)
{
    begin();
    total.wakes++;
    total.wakes_by_one = max_u64(total.wakes_by_one, ++own.wakes);
    pthread_mutex_unlock(&guard);
    real_wake(word);
}
