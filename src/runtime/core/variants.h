// The machine code of one kernel, and the policy for which variant a launch runs.
//
// Compilation is paid for by use. A kernel with little work starts with quick code, earns fully
// specialised code after some milliseconds, and after some more has the arguments that never change
// compiled in. A kernel whose launches keep differing gets general code. docs/launches.md has the
// thresholds.
//
// Every function is thread-safe, and only compilation takes a lock.
#pragma once

#include "runtime/build/loader.h"
#include "runtime/host/lock.h"
#include "runtime/pool/pool.h"

// All that the policy knows of a launch.
typedef struct launch_facts {
    uint32_t flags;         // every one of the variant_flags that holds
    uint32_t local_size[3]; // zero when groups differ
    uint64_t items;
    const char *arguments; // the argument block
} launch_facts;

// Something that a launch may repeat from the one before.
typedef struct habit {
    _Atomic uint64_t value;
    _Atomic uint64_t since; // the kernel's total run time when the value last changed
} habit;

enum {
    VARIANTS_WATCHED_ARGUMENTS = 64
};

typedef struct variant_set {
    const program_binary *binary;
    const kernel_signature *signature;
    uint32_t reference_flags; // of its only variant, if it runs on the reference executor
    _Atomic(struct loaded_variant *) newest; // the list only grows
    _Atomic uint64_t run_nanoseconds;
    pool_pace pace; // of a work-item
    habit shape, arguments[VARIANTS_WATCHED_ARGUMENTS];
    atomic_bool settled; // compile no more than is needed to run at all
    lock compile_lock;
} variant_set;

void variants_init(variant_set *set, const program_binary *binary,
                   const kernel_signature *signature);
void variants_free(variant_set *set);

// Returns code for the launch, or NULL if something should be compiled first. Never waits.
const kernel_code *variants_find(variant_set *set, const launch_facts *facts);

// Notes what the launch repeats, and finds or compiles its code. Explains a failure in `log`.
build_status variants_obtain(variant_set *set, const launch_facts *facts,
                             const kernel_import *imports, const kernel_code **code,
                             byte_buffer *log);

static inline void variants_add_run_time(variant_set *set, uint64_t nanoseconds)
{
    atomic_fetch_add_explicit(&set->run_nanoseconds, nanoseconds, memory_order_relaxed);
}
