// Trials: where the planner could not tell which of a few schedules is fastest, launches do.
//
// Once a variant has run for long enough, its other schedules are compiled in the background. They
// then take turns at the groups of real launches, so nothing runs twice and all meet the same work.
// The cache remembers the winner. Every schedule gives the same bits.
#pragma once

#include "runtime/host/lock.h"
#include "weft/launch.h"

enum {
    TRIAL_ROUNDS = 7
};

struct edition;

// Part of the planner's favourite. All zero has not begun.
typedef struct trial {
    _Atomic(struct edition *) current; // whose turn it is, or the winner; NULL until it begins
    lock guard;                        // of the rest
    struct edition *runners[WEFT_MOST_SCHEDULES];
    unsigned turns; // that have ended
    uint64_t turn_nanoseconds, turn_items;
    double paces[TRIAL_ROUNDS][WEFT_MOST_SCHEDULES];
} trial;

// Takes the next step towards a trial, if the kernel's total run time has earned one.
void trial_prepare(struct edition *favourite, uint64_t run_nanoseconds);

// Counts a piece of work that `runner` did in the favourite's place.
void trial_count(struct edition *favourite, const struct edition *runner, uint64_t items,
                 uint64_t nanoseconds);
