// What the race checker found in one launch, and its text.
#pragma once

#include "base/finding_kinds.h"
#include "runtime/build/loader.h"
#include "weft/races.h"

typedef enum fault_kind {
    FAULT_RACE,
    FAULT_UNWRITTEN_READ,    // has no second party
    FAULT_DIFFERENT_BARRIER, // two items wait at different barriers
    FAULT_MISSED_BARRIER,    // the second party returned instead
} fault_kind;

// A work-item, and what it did.
typedef struct fault_party {
    uint64_t group;
    uint32_t item, site;
    uint32_t access; // weft_access
} fault_party;

typedef struct fault {
    fault_kind kind;
    fault_party first, second;
    const char *address;
    uint64_t bytes;
    uint64_t repeats;
} fault;

enum {
    REPORT_MAX_FAULTS = 32
};

typedef struct race_report {
    const kernel_code *code;
    const kernel_signature *kernel;
    const weft_launch *launch;
    const char *local; // the memory of the `local` arguments
    finding_kinds silenced;
    fault faults[REPORT_MAX_FAULTS];
    unsigned count;
} race_report;

// Keeps the first fault of each kind between each two lines, and counts the others.
void race_report_add(race_report *report, const fault *found);

// Publishes the faults that no earlier launch has published. Returns whether the launch must fail.
bool race_report_print(const race_report *report);
