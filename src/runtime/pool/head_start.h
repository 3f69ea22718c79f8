// Lets a job's leader run its first index before the helpers run theirs.
//
// Programs have item 0 clear a sum that all items then add to. That is a race, but one which item 0
// wins on other drivers. The helpers wait until the first index is done, or until it has had a
// small share of the job's expected time, so a job of a few long indices still runs in parallel.
// Among many indices, a first one that takes long is setting something up, and gets more time.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef struct head_start {
    _Atomic uint64_t ends; // on the clock; zero is over
} head_start;

// Holds the helpers back, before any can come.
void head_start_arm(head_start *self);
// For the leader, right before its first index. `job_nanoseconds` is zero if there is no telling.
void head_start_begin(head_start *self, uint64_t job_nanoseconds, uint64_t indices_each);
void head_start_end(head_start *self);
// For a helper.
void head_start_await(head_start *self);
