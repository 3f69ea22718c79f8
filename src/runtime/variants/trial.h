// Trials: where the planner could not tell which of a few schedules is fastest, launches do.
//
// Once a kernel has run for as long as it takes to compile, the other schedules of its best variant
// are compiled in the background. Launches then take turns with them, each launch running once, and
// the cache remembers the winner. Every schedule gives the same bits.
#pragma once

#include "runtime/variants/edition.h"

// Returns the edition that this launch is to run: `best`, or one of its rivals.
edition *trial_choose(edition *best);

// Counts a launch that ran nothing but this edition.
void trial_count(edition *runner, const launch_facts *facts, uint64_t nanoseconds);
