// The driver's own threads. Every one of them is started here.
//
// They take none of the host's signals, keep to the process's CPUs, and never keep a process alive
// whose own threads have all ended. `exit` does not wait for them, and a forked child has none of
// them: their owner must notice a new fork_generation, and use host/fork.h around whatever a child
// must not find half done.
#pragma once

#include "runtime/host/cpu_mask.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Runs `run(data)` on a new detached thread with a stack of STACK_BYTES. `name` is cut to 15 bytes.
// Returns false if the system refuses. `run` must return when it has nothing to do, or else wait
// for work in thread_sleep.
bool thread_start(const char *name, void (*run)(void *data), void *data);
// The same, for a thread that should begin on one of `cpus`.
bool thread_start_on(const cpu_mask *cpus, const char *name, void (*run)(void *data), void *data);

// For such a thread: sleeps while `*word` is `expected`, until futex_wake_all. Returns false if the
// thread is dismissed instead. It must then return from `run` unless it finds work, and its owner
// starts another when there is some.
bool thread_sleep(_Atomic uint32_t *word, uint32_t expected);

// Confines a thread that is about to run to those of `cpus` that the caller is not on, until it
// sets its own affinity. In a virtual machine an idle CPU can look busy. Linux then queues the
// thread behind the one that woke it, and takes milliseconds to move it.
void thread_steer_away(pthread_t other, const cpu_mask *cpus);
