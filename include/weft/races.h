// What code for WEFT_CHECK=race (VARIANT_CHECK_RACES) tells the runtime, on top of being code for
// the reference executor.
//
// Beside each value the code computes which of its bits are *unset*, that is uninitialised, and an
// *origin* for those. The runtime keeps both for memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// An array of strings: for each site, a file and line and then the line's text.
#define WEFT_SITES_SYMBOL "weft_sites"
// An array of weft_local_variable, which ends with a NULL name.
#define WEFT_LOCAL_VARIABLES_SYMBOL "weft_local_variables"
// 64 bits: one for each argument through which the kernel may write.
#define WEFT_WRITTEN_ARGUMENTS_SYMBOL "weft_written_arguments"

enum {
    WEFT_SITE_BITS = 15,
    WEFT_NO_SITE = 0,
    WEFT_UNKNOWN_SITE = 1,
    WEFT_ANY_ARGUMENT = 63,
    WEFT_MOST_COPY_ARGUMENTS = 13,
};

typedef struct weft_local_variable {
    const char *name;
    const char *address;
    uint64_t bytes;
} weft_local_variable;

// In the order of the bits of a barrier's flags, but for the last.
enum weft_space {
    WEFT_SPACE_LOCAL,
    WEFT_SPACE_GLOBAL,
    WEFT_SPACE_IMAGE,
    WEFT_SPACE_PRIVATE,
};

enum weft_access_flags {
    WEFT_ACCESS_WRITES = 1 << 0,
    WEFT_ACCESS_ATOMIC = 1 << 1,
    WEFT_ACCESS_RELEASES = 1 << 2,
    WEFT_ACCESS_UPDATES = 1 << 3, // a read that is the first half of an atomic write
    WEFT_ACCESS_WHOLE = 1 << 4, // a write as the program has it, and not a part of a struct's copy
};

// Travels as one 64-bit number.
typedef struct weft_access {
    uint8_t space; // a weft_space
    uint8_t flags;
    uint16_t argument; // that the address is derived from, or WEFT_ANY_ARGUMENT
    uint16_t site;
    uint16_t number; // tells the accesses of a kernel apart
} weft_access;

// Zero exactly if no bit is unset. Otherwise it holds the address and site of the read that found
// memory unwritten, or with WEFT_NO_SITE the address of a string that describes a variable. Of two
// origins the greater is kept.
typedef uint64_t weft_origin;
#define WEFT_ORIGIN_UNDEFINED UINT64_C(1) // a constant of the program
#define WEFT_ORIGIN_SITE_SHIFT 48
// Scalar arithmetic has used the value, so it is no padding or idle lane.
#define WEFT_ORIGIN_COMPUTED (UINT64_C(1) << 63)

// Where a value must be initialised.
enum weft_sink {
    WEFT_SINK_BRANCH,
    WEFT_SINK_ADDRESS,
    WEFT_SINK_STORE,
    WEFT_SINK_PRINT,
};

// Imports. Each is called just before what it reports, and only for addresses that are in bounds.

// `unset` has a bit for each bit of the value. Neither function touches it if the origin is zero.
weft_origin weft_watch_load(const void *address, uint64_t bytes, weft_access access, void *unset);
// `value` may be NULL.
void weft_watch_store(const void *address, uint64_t bytes, weft_access access, weft_origin origin,
                      const void *unset, const void *value);
void weft_watch_fill(const void *address, uint64_t bytes, weft_access access, weft_origin origin);
void weft_watch_move(const void *to, const void *from, uint64_t bytes, weft_access write,
                     weft_access read);
void weft_watch_use(weft_origin origin, uint32_t sink, uint32_t site);

// These enclose the call of an image function, whose accesses then take all but their flags from
// `access`. The result has an origin if no texel that it read had been written.
void weft_watch_image(weft_access access);
void weft_watch_texel(const void *address, uint64_t bytes, uint32_t flags, const void *value);
weft_origin weft_watch_image_end(void);

void weft_watch_fence(void);
// For the next barrier, which otherwise covers all memory.
void weft_watch_barrier_flags(uint32_t flags);
void weft_watch_barrier(uint32_t site);

// These enclose an asynchronous copy, whose last argument is an event. The item makes all of the
// copy if the first returns one, and else none. The second returns the copy's event.
uint32_t weft_watch_copy(const uint64_t *arguments, uint32_t count, uint32_t site);
uint64_t weft_watch_copy_end(void);
void weft_watch_copy_wait(uint64_t event);
void weft_watch_copy_fence(void);
