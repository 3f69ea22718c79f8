// The words for uninitialised values, which both checkers report.
#pragma once

#include "weft/races.h"

// WEFT_NO_SITE unless the value comes from local or global memory.
static inline uint32_t origin_site(weft_origin origin)
{
    return (origin & ~WEFT_ORIGIN_COMPUTED) >> WEFT_ORIGIN_SITE_SHIFT;
}

static inline const char *origin_address(weft_origin origin)
{
    return (const char *)(origin & ((UINT64_C(1) << WEFT_ORIGIN_SITE_SHIFT) - 1));
}

// For an origin without a site.
static inline const char *origin_variable(weft_origin origin)
{
    return (uintptr_t)origin_address(origin) == WEFT_ORIGIN_UNDEFINED
               ? "a value that the program leaves undefined"
               : origin_address(origin);
}

// What a work-item does with the value.
static inline const char *sink_verb(enum weft_sink sink)
{
    static const char *const verbs[] = {
        [WEFT_SINK_BRANCH] = "branches on it",
        [WEFT_SINK_ADDRESS] = "uses it in an address",
        [WEFT_SINK_STORE] = "stores it",
        [WEFT_SINK_PRINT] = "prints it",
    };
    return verbs[sink];
}
