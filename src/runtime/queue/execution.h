// How the groups of one launch are shared among the workers, and which code runs each of them.
//
// A launch that lasts asks for better code as it goes, and changes to it between groups. Every
// variant of a kernel gives the same results, so they may be mixed.
#pragma once

#include "runtime/core/ndrange.h"
#include "runtime/queue/traps.h"
#include "runtime/variants/variants.h"

typedef struct execution {
    // The launch sets these, and the pointers in `record`.
    variant_set *variants;
    launch_facts facts;
    const kernel_code *code; // that it starts with
    weft_launch record;

    pool_range groups;
    bool has_tiles; // `record` describes tiles of the runtime's choice, not the enqueued groups
    uint32_t groups_per_index; // of the range: more than one keeps bundles whole
    uint64_t piece; // the most groups to run before looking for better code; zero for no limit
    uint64_t start; // the time
    _Atomic(const kernel_code *) latest;
    const char *failure;        // of the reference executor
    struct footprint **touched; // its command's list, for the race checker
    trap_state traps;
} execution;

// Whether the code will surely be done in microseconds.
bool execution_is_tiny(const execution *self);
// The time that a tiny one takes.
uint64_t execution_estimate_nanoseconds(const execution *self);

// Fills `record` and `groups` for the code.
void execution_share_out(execution *self, const ndrange *enqueued, unsigned workers);

// Each run of `groups` lies between these. `now` is zero for a run that is not timed.
void execution_begin(execution *self, uint64_t now);
void execution_end(execution *self, uint64_t nanoseconds);
