#include "runtime/pool/board.h"

#include "isa/cpu.h"
#include "runtime/host/lock.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>

enum {
    JOB_WORDS = sizeof(job) / sizeof(uint64_t)
};

static struct slot {
    // A sequence lock: the job's last position, or zero while its words change.
    alignas(CPU_SHARING_BYTES) _Atomic uint64_t version;
    _Atomic uint64_t words[JOB_WORDS];
    alignas(CPU_SHARING_BYTES) head_start lead;
    // Only for whoever has taken the slot.
    alignas(CPU_SHARING_BYTES) part_state *states;
    uint64_t end;
    uint32_t generation;
} board[BOARD_SLOTS];

static alignas(CPU_SHARING_BYTES) _Atomic uint64_t taken_slots;
static alignas(CPU_SHARING_BYTES) _Atomic uint64_t hiring_slots;

static void forget_jobs(void)
{
    for (unsigned slot = 0; slot < BOARD_SLOTS; slot++)
        if (board[slot].version)
            board[slot].version = 0;
    taken_slots = hiring_slots = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_jobs);
}

bool board_take(uint64_t count, job *self)
{
    uint64_t taken = atomic_load(&taken_slots);
    do {
        if (taken == UINT64_MAX)
            return false;
    } while (!atomic_compare_exchange_weak(&taken_slots, &taken, taken | (taken + 1)));

    unsigned index = __builtin_ctzll(~taken);
    struct slot *own = &board[index];
    if (!own->states)
        own->states = parts_allocate();
    else if (own->generation != fork_generation())
        parts_reset(own->states);
    own->generation = fork_generation();
    if (!own->states || count > UINT64_MAX - own->end) {
        board_free(index);
        return false;
    }
    *self = (job){.parts = {own->states, own->end, own->end + count}, .slot = index};
    own->end += count;
    return true;
}

void board_post(const job *self)
{
    struct slot *own = &board[self->slot];
    uint64_t words[JOB_WORDS];
    memcpy(words, self, sizeof words);
    atomic_store_explicit(&own->version, 0, memory_order_relaxed);
    for (unsigned i = 0; i < JOB_WORDS; i++)
        atomic_store_explicit(&own->words[i], words[i], memory_order_release);
    atomic_store(&own->version, self->parts.end);
}

void board_free(unsigned slot)
{
    uint64_t bit = UINT64_C(1) << slot;
    if (board_hiring() & bit)
        atomic_fetch_and(&hiring_slots, ~bit);
    atomic_fetch_and(&taken_slots, ~bit);
}

bool board_read(unsigned slot, job *copy)
{
    uint64_t words[JOB_WORDS], version = atomic_load(&board[slot].version);
    for (unsigned i = 0; i < JOB_WORDS; i++)
        words[i] = atomic_load_explicit(&board[slot].words[i], memory_order_acquire);
    memcpy(copy, words, sizeof words);
    return version != 0 && version == atomic_load(&board[slot].version);
}

bool board_next(uint64_t *slots, job *copy)
{
    while (*slots) {
        unsigned slot = __builtin_ctzll(*slots);
        *slots &= *slots - 1;
        if (board_read(slot, copy))
            return true;
    }
    return false;
}

head_start *board_head_start(unsigned slot)
{
    return &board[slot].lead;
}

uint64_t board_taken(void)
{
    return atomic_load(&taken_slots);
}

uint64_t board_hiring(void)
{
    return atomic_load(&hiring_slots);
}

void board_start_hiring(unsigned slot)
{
    if (!(board_hiring() >> slot & 1))
        atomic_fetch_or(&hiring_slots, UINT64_C(1) << slot);
}

bool pool_is_sharing_work(void)
{
    return board_taken() != 0;
}
