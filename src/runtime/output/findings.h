// The one way by which a report of WEFT_CHECK reaches the user, and the wording that reports share.
#pragma once

#include "base/finding_kinds.h"
#include "weft/launch.h"

// What a command with findings fails with.
#define FINDINGS_FAILURE "WEFT_CHECK found a fault, which it reports on standard error"

typedef struct finding {
    finding_kind kind;
    const char *kernel;    // NULL if no kernel is involved
    const char *places[2]; // what tells it from others of its kind, such as a line and an object
    uint64_t repeats;
    byte_buffer details; // whole lines, each indented by two spaces
} finding;

// The kinds that WEFT_CHECK_IGNORE silences. A checker need not look for these, and must not let
// them crowd out others.
finding_kinds findings_silenced(const char *kernel);

// Begins a line about the work-item with these global ids.
void findings_add_item(byte_buffer *text, const weft_launch *launch, const uint64_t ids[3]);

// Writes the report to standard error and to the file of WEFT_CHECK_LOG, unless it is silenced or
// this process has written it before. Frees the details. Returns whether the command must fail,
// which it must unless the report is silenced.
bool findings_report(finding *found);
