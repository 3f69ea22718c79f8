// What code for WEFT_CHECK (VARIANT_CHECKED) tells the runtime. Lines and names are strings in the
// kernel's own constants.
#pragma once

#include "weft/launch.h"

#include <stdbool.h>

#define WEFT_FAULT_SYMBOL "weft_fault"
#define WEFT_FIND_OBJECT_SYMBOL "weft_find_object"
#define WEFT_BARRIER_CHECK_SYMBOL "weft_items_parted"

enum weft_use {
    WEFT_READS = 1 << 0,
    WEFT_WRITES = 1 << 1,
    WEFT_USE_COUNT = 4, // of their combinations
};

// The size of memory whose bounds nobody knows.
#define WEFT_UNBOUNDED (INT64_C(1) << 62)

// A pointer below this is a null one, plus an offset.
#define WEFT_NULL_PAGE_BYTES 4096

// What a pointer was derived from. The code has a constant one for each variable, and the runtime
// one for each argument (weft_launch.objects) and each allocation.
typedef struct weft_object {
    const char *name;
    uint64_t bytes; // zero for a null pointer
    // By weft_use: `bytes`, or zero if that use is a fault. The first is zero if the bytes are
    // gone.
    uint64_t reach[WEFT_USE_COUNT];
    uint64_t start;  // zero for a variable
    uint64_t limits; // the runtime's own; zero for a variable
} weft_object;

// Each says what a site's `number` and a fault's `values` are.
enum weft_check {
    WEFT_CHECK_ACCESS,    // the alignment that it needs; its offset and its bytes
    WEFT_CHECK_ATOMIC,    // likewise
    WEFT_CHECK_SUBSCRIPT, // the array's length; the access's offset and bytes, and the index
    WEFT_CHECK_TEXEL,     // how many coordinates there are; each, with its limit in the high word
    WEFT_CHECK_DIVISOR,   // nothing, and there is no object
    WEFT_CHECK_UNSET,     // a weft_sink of weft/races.h; a weft_origin, and there is no object
};

typedef struct weft_fault_site {
    const char *line;
    uint64_t check; // a weft_check
    uint64_t use;   // a weft_use
    uint64_t number;
} weft_fault_site;

// Called when a test fails, by the item whose global ids are given. Returns whether an access may
// go ahead all the same.
uint32_t weft_fault(const weft_launch *launch, const weft_fault_site *site,
                    const weft_object *record, uint64_t value_0, uint64_t value_1, uint64_t value_2,
                    uint64_t x, uint64_t y, uint64_t z);

// For a pointer that has lost its history. Within a launch, the result depends on nothing but the
// address, and it is never NULL.
const weft_object *weft_find_object(const weft_launch *launch, uint64_t address);

// Where an item has stopped: one of these, or the line of the barrier that it waits at.
enum weft_stop {
    WEFT_STOP_RETURNED,
    WEFT_STOP_NONE, // at the start of a region that has no barrier
};

// Called after each region of a group, with a stop for each item. These run along `lane_dimension`
// first. Returns whether items have stopped at different places, so that the group cannot go on.
bool weft_items_parted(const weft_launch *launch, uintptr_t *stops, uint32_t lane_dimension,
                       uint64_t group_x, uint64_t group_y, uint64_t group_z);
