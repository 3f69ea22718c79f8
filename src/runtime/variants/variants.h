// The machine code of one kernel, and which variant of it a launch runs.
//
// A launch waits for the compiler only if no code suits it. Otherwise it runs the best that this
// process has or that the cache holds, and better code is made in the background once the kernel
// has earned it (policy.h).
//
// Every function is thread-safe. Finding code takes no lock.
#pragma once

#include "runtime/build/loader.h"
#include "runtime/host/lock.h"
#include "runtime/pool/pool.h"
#include "runtime/variants/background.h"
#include "runtime/variants/policy.h"

// What a kernel's variants belong to. Code that is being made in the background holds it.
typedef struct variant_owner {
    atomic_uint holds;
    atomic_uint orders; // how many of those holds are the background's
    void (*destroy)(struct variant_owner *self);
} variant_owner;

void variant_owner_hold(variant_owner *owner);
void variant_owner_drop(variant_owner *owner);

// A request to make some code in the background.
typedef struct variant_order {
    errand task; // first, so that an errand is its order
    struct edition *subject;
    _Atomic uint32_t placed_in; // one more than the fork generation that placed it, or zero
} variant_order;

typedef struct variant_set {
    variant_owner *owner;
    const program_binary *binary;
    const kernel_signature *signature;
    _Atomic(const kernel_import *) imports;
    uint32_t reference_flags;         // of its only variant, if it runs on the reference executor
    _Atomic(struct edition *) newest; // the list only grows
    lock list_lock;
    atomic_bool remembered; // the list has the cache's history
    atomic_bool launched;
    atomic_bool settled; // compile no more than is needed to run at all
    variant_order orders[ERRAND_URGENCIES];
    pool_pace pace; // of a work-item
    kernel_usage usage;
} variant_set;

void variants_init(variant_set *set, variant_owner *owner, const program_binary *binary,
                   const kernel_signature *signature);
void variants_free(variant_set *set);

// Says that the kernel will probably be launched, so that idle cores may compile it.
void variants_expect(variant_set *set, const kernel_import *imports);

// For a tiny launch: returns its code, or NULL if variants_obtain has something to do first.
const kernel_code *variants_find(variant_set *set, const launch_facts *facts);

// Notes what the launch repeats, and finds or makes its code. Explains a failure in `log`.
build_status variants_obtain(variant_set *set, const launch_facts *facts,
                             const kernel_import *imports, const kernel_code **code,
                             byte_buffer *log);

// For a launch that has been running for so many nanoseconds: asks for the code that it has earned
// by now. Returns ready code that is better than `running_code` and can go on with its groups or
// tiles, or else NULL. Never waits for the compiler.
const kernel_code *variants_review(variant_set *set, const launch_facts *facts,
                                   const kernel_code *running_code, bool has_tiles,
                                   uint64_t running);

static inline bool variants_takes_tiles(const weft_info *info)
{
    return info->flags & (WEFT_INFO_IGNORES_GROUPS | WEFT_INFO_MERGES_GROUPS);
}

// The code that is to run the next few groups in place of `code`, while its schedules are on trial.
// NULL at any other time.
const kernel_code *variants_next_turn(const kernel_code *code);
// Says how long that took.
void variants_count_turn(const kernel_code *code, const kernel_code *runner, uint64_t items,
                         uint64_t nanoseconds);

static inline void variants_add_run_time(variant_set *set, uint64_t nanoseconds)
{
    atomic_fetch_add_explicit(&set->usage.run_nanoseconds, nanoseconds, memory_order_relaxed);
}
