// The kinds of report that WEFT_CHECK makes, and the lists with which users silence them.
//
// Users' scripts hold the names, so a name never changes. To add a kind, add it here, in
// finding_kinds.c, and as a case in tests/checker/cases/.
#pragma once

#include "base/bytes.h"

#include <stdint.h>

typedef enum finding_kind {
    FINDING_OUT_OF_BOUNDS,
    FINDING_NULL_POINTER,
    FINDING_USE_AFTER_FREE,
    FINDING_ARRAY_OVERRUN,
    FINDING_READ_ONLY,
    FINDING_WRITE_ONLY,
    FINDING_MAPPED,
    FINDING_MISALIGNED,
    FINDING_OUTSIDE_IMAGE,
    FINDING_DIVISION_BY_ZERO,
    FINDING_DIVERGENT_BARRIER,

    FINDING_DATA_RACE,
    FINDING_BARRIER_FLAGS,
    FINDING_UNINITIALISED,
    FINDING_UNAWAITED_COPY,
    FINDING_DIVERGENT_COPY,
    FINDING_UNORDERED_COMMANDS,
    FINDING_KIND_COUNT,
} finding_kind;

// Bit k stands for kind k.
typedef uint32_t finding_kinds;

static inline bool finding_is_among(finding_kind kind, finding_kinds kinds)
{
    return kinds >> kind & 1;
}

// Such as "out-of-bounds", and "out-of-bounds access".
const char *finding_name(finding_kind kind);
const char *finding_title(finding_kind kind);

// A list has commas between its entries. An entry is KIND or KIND:KERNEL, where KIND is a name or
// "all", and KERNEL a pattern as in the shell.

// Returns false for a list with a bad entry, and then says why in `problem`.
bool finding_list_is_valid(const char *list, byte_buffer *problem);
// The kinds that a valid list names for this kernel.
finding_kinds finding_list_match(const char *list, const char *kernel);
