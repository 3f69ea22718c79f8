// Small commands for tests of the runtime, which need no compiler.
#pragma once

#include "support/fixture.h"

#include <stdatomic.h>

// Enqueues a native kernel that calls `function(data)` after `after`, which may be NULL.
cl_event enqueue_call(cl_command_queue queue, void (*function)(void *), void *data, cl_event after);
cl_event enqueue_marker(cl_command_queue queue, cl_event after);

// For enqueue_call. `counter` is an atomic_int.
void count_up(void *counter);
// Waits until an atomic_int is no longer zero.
void await_flag(void *flag);

// Polls, so that only the workers can make progress. Returns the final status.
cl_int poll_event(cl_event event);
// Waits for the event, expects it to complete, and releases it.
void finish_event(cl_event event);
void release_events(size_t count, const cl_event *events);

// Of the whole process.
double cpu_seconds(void);
