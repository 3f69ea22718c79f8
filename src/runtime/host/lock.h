// A four-byte mutex, and the futex calls beneath it.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// All zero is unlocked, and there is nothing to destroy. It may be held for long. In a forked
// child, a lock that one of the parent's threads held counts as free, so the child cannot hang.
typedef struct lock {
    _Atomic uint32_t word;
} lock;

void lock_acquire(lock *mutex);
void lock_release(lock *mutex);

// How many forks lie between the process that loaded the driver and this one.
uint32_t fork_generation(void);

#define FUTEX_FOREVER UINT64_MAX

// Sleeps if `*word` is `expected`. May return early for no reason.
void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t nanoseconds);
void futex_wake_all(_Atomic uint32_t *word);
