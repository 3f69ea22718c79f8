// Which code a kernel has earned. docs/reference/launches.md states the rules.
//
// Compiling is paid for by use: a kernel earns better code by running for a fraction of the time
// that making it would take. The fraction is small because the result is kept for later processes.
// Launches on several threads may race here. That can only cost or save a compilation, because
// whether code suits a launch is checked against the launch itself.
#pragma once

#include "protocol/value_fields.h"
#include "protocol/variant.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    // With this many variants, only a launch that has become a habit gets code of its own.
    POLICY_FEW_VARIANTS = 5,
    // With this many, not even image formats are compiled in.
    POLICY_MANY_VARIANTS = 24,
};

// All that is known of a launch.
typedef struct launch_facts {
    uint32_t flags;         // every one of the variant_flags that holds
    uint32_t local_size[3]; // zero when groups differ
    uint64_t items;
    const char *arguments;            // the argument block
    const variant_overlaps *overlaps; // without its unused entries; NULL if all zero
    variant_range range;
} launch_facts;

// Which of a launch's facts some code relies on. It has no padding, so that it can be stored.
typedef struct specialisation {
    uint64_t fields; // a bit for each value_field whose value is compiled in
    uint32_t flags;  // without VARIANT_QUICK
    bool full;       // as opposed to quick
    bool local_size;
    bool formats;     // of images and samplers
    uint8_t schedule; // as in its variant
} specialisation;

// Something that a launch may repeat from the one before.
typedef struct habit {
    _Atomic uint64_t value;
    _Atomic uint64_t since;   // the kernel's total run time when the value last changed
    _Atomic uint32_t repeats; // launches since then, up to a few
    _Atomic uint32_t changes; // up to two: the first is from no value at all
} habit;

// How a kernel has been used in this process, and what its code has said of it.
typedef struct kernel_usage {
    _Atomic uint64_t run_nanoseconds;
    _Atomic uint64_t useful_fields; // whose values would give better code
    _Atomic uint32_t instructions;
    _Atomic uint32_t variants;   // that have been loaded or asked for
    _Atomic uint32_t promotions; // those of them that were made for a habit
    habit shape, fields[VALUE_FIELDS_MOST];
} kernel_usage;

// Notes what a launch repeats. Each launch that is not tiny does so once.
void policy_watch(kernel_usage *usage, const kernel_signature *kernel, const launch_facts *facts);

// What a launch deserves that has been running for `running` nanoseconds.
specialisation policy_earned(const kernel_usage *usage, const kernel_signature *kernel,
                             const launch_facts *facts, uint64_t running);
// The same without regard to habits, which is all that a tiny launch has time for.
specialisation policy_earned_at_least(const kernel_usage *usage, const launch_facts *facts);
// What a launch gets that has too much work for quick code.
specialisation policy_full(const kernel_usage *usage, const launch_facts *facts);
// Full code that relies on no more than quick code does, and so can take over from any.
specialisation policy_general(const kernel_usage *usage, const launch_facts *facts);

// A rough guess at the time that full code takes to make.
uint64_t policy_compile_nanoseconds(uint32_t instructions);

// Whether code of one level is at least as good as that of the other.
bool specialisation_covers(const specialisation *level, const specialisation *wanted);
// Orders levels that do not cover each other too. Greater is better.
unsigned specialisation_rank(const specialisation *level);

// The facts of the launch that code of this level relies on.
variant specialisation_describe(const specialisation *level, const kernel_signature *kernel,
                                const launch_facts *facts);
// Whether code that relies on `relied` computes this launch correctly.
bool variant_suits(const variant *relied, bool ignores_groups, const launch_facts *facts);
