// What code for WEFT_CHECK (VARIANT_CHECKED) tells the runtime. Lines and names are strings in the
// kernel's own constants.
#pragma once

#include "weft/launch.h"

#include <stdbool.h>

#define WEFT_BAD_ACCESS_SYMBOL "weft_bad_access"
#define WEFT_BARRIER_CHECK_SYMBOL "weft_items_parted"

enum weft_bad_access_flags {
    WEFT_BAD_ACCESS_WRITES = 1 << 0,
    WEFT_BAD_ACCESS_ALIGNMENT_SHIFT = 1, // the other bits hold the alignment that it needs
};

// Called instead of an access, by the item whose global ids are given.
void weft_bad_access(const weft_launch *launch, const char *line, uint32_t flags, uint64_t bytes,
                     const char *object, uint64_t object_bytes, int64_t offset, uint64_t x,
                     uint64_t y, uint64_t z);

// Where an item has stopped: one of these, or the line of the barrier that it waits at.
enum weft_stop {
    WEFT_STOP_RETURNED,
    WEFT_STOP_NONE, // at the start of a region that has no barrier
};

// Called after each region of a group, with a stop for each item. These run along `lane_dimension`
// first. Returns whether items have stopped at different places, so that the group cannot go on.
bool weft_items_parted(const weft_launch *launch, uintptr_t *stops, uint32_t lane_dimension,
                       uint64_t group_x, uint64_t group_y, uint64_t group_z);
