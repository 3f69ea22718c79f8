// What the race checker finds in the launch that it is watching, and the text for it.
#pragma once

#include "runtime/build/loader.h"
#include "weft/faults.h"
#include "weft/races.h"

typedef struct watched_launch {
    const kernel_code *code;
    const kernel_signature *kernel;
    const weft_launch *record;
    const char *local; // the memory of the `local` arguments
} watched_launch;

typedef enum fault_kind {
    FAULT_RACE,
    FAULT_UNFENCED,          // the same, but for a barrier with the wrong flags
    FAULT_UNAWAITED,         // the first party is a copy, and the second does not wait for it
    FAULT_NEVER_AWAITED,     // the second party returns instead
    FAULT_DIFFERENT_COPY,    // two items give a copy different arguments
    FAULT_MISSED_COPY,       // the second party does not make the call
    FAULT_DIFFERENT_BARRIER, // two items wait at different barriers
    FAULT_MISSED_BARRIER,    // the second party returns instead
    FAULT_UNSET,             // has no second party
} fault_kind;

// Besides linear local ids.
enum {
    PARTY_FIRST_COPY = WEFT_MOST_GROUP_ITEMS,
    PARTY_ANOTHER_ITEM = 2 * WEFT_MOST_GROUP_ITEMS,
};

// A work-item or an asynchronous copy, and what it did.
typedef struct fault_party {
    uint64_t group;
    uint32_t item, site;
    uint32_t flags; // of its access
} fault_party;

typedef struct fault {
    fault_kind kind;
    fault_party first, second;
    const char *address; // may be NULL
    uint64_t bytes;
    enum weft_space space;
    uint32_t barrier_site; // for FAULT_UNFENCED
    enum weft_sink sink;   // this and the next for FAULT_UNSET
    weft_origin origin;
    uint64_t repeats;
} fault;

void race_report_open(const watched_launch *launch);
// Keeps the first fault of each kind between each two lines, and counts the others.
void race_report_add(const fault *found);
// Publishes the faults that no earlier launch has published. Returns whether the launch must fail.
bool race_report_close(void);

// Appends two lines that say who made an access, and where.
void race_report_print_access(byte_buffer *text, const fault_party *party);

// All of the buffer, image or allocation that an argument points into.
const weft_object *watched_argument(const watched_launch *launch, uint32_t index);
