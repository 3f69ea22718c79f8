// What code for WEFT_CHECK=race (VARIANT_CHECK_RACES) tells the runtime, on top of being code for
// the reference executor.
#pragma once

#include <stdint.h>

// Arrays of the two records below. That of variables ends with a NULL name.
#define WEFT_SITES_SYMBOL "weft_sites"
#define WEFT_LOCAL_VARIABLES_SYMBOL "weft_local_variables"

// A line of source. Site zero stands for the call of the built-in function that an item is in.
typedef struct weft_site {
    const char *description; // the file and line, then the line's text
    uint64_t reported;       // the runtime's own; starts as zero
} weft_site;

enum {
    WEFT_SITE_BITS = 20
};

typedef struct weft_local_variable {
    const char *name;
    const char *address;
    uint64_t bytes;
} weft_local_variable;

enum weft_access {
    WEFT_ACCESS_WRITES = 1 << 0,
    WEFT_ACCESS_ATOMIC = 1 << 1,
    WEFT_ACCESS_LOCAL = 1 << 2,
    WEFT_ACCESS_RELEASES = 1 << 3,
    WEFT_ACCESS_UPDATES = 1 << 4, // a write whose value depends on the old one
};

// Imports. Each is called just before what it reports. `stored` is NULL unless the bytes that a
// write will store are known.
void weft_race_access(const void *address, uint64_t bytes, uint32_t access, uint32_t site,
                      const void *stored);
void weft_race_call(uint32_t site);
void weft_race_fence(void);
