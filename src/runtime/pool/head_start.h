// Lets a job's leader run its first indices before the helpers run theirs.
//
// Programs have item 0 clear a sum that all items then add to, or have each group write its sum
// over the input of the first few. Those are races, but the first groups win them on other drivers.
// The helpers wait until the first indices are done, or until those have had a small share of the
// job's expected time, so a job of a few long indices still runs in parallel. Among many indices, a
// first one that takes long is setting something up, and gets more time.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef struct head_start {
    _Atomic uint64_t ends; // on the clock; zero is over
} head_start;

// How many get it: one, and more where that costs under a hundredth of the time.
uint8_t head_start_indices(uint64_t indices_each);
// Holds the helpers back, before any can come.
void head_start_arm(head_start *self);
// For the leader, right before its first index. `job_nanoseconds` is zero if there is no telling.
void head_start_begin(head_start *self, uint64_t job_nanoseconds, uint64_t indices_each);
void head_start_end(head_start *self);
// For a helper.
void head_start_await(head_start *self);
