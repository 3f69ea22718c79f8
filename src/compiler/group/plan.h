// Decides how a group runs each region: once, item by item, or in SIMD lanes and how many.
#pragma once

#include "compiler/group/guards.h"
#include "compiler/simd/simd.h"

typedef struct region_plan {
    const region *part;
    bool runs_once; // it only computes the group's state
    guard_list guards;
    simd_layout layout;
    const shapes *interior; // the code for whole blocks of items at which all guards hold, if any
    bool has_edge;          // there may be other items
    const shapes *edge;     // the code for one vector of those; NULL to call the region's function
    bool edge_is_masked;
    const char *scalar_reason; // if it is one lane wide
    const shapes *rejected;    // and then the code that lanes would have run
    struct turn_taking *turns; // if its sub-groups may wait for each other
    bool is_long;              // so much that compiling it well would often cost more than it saves
} region_plan;

typedef struct group_plan {
    const partition *split;
    simd_unit simd;
    unsigned lane_dimension, row_dimension;
    region_plan *regions;      // by number
    simd_layout main_layout;   // of the region that costs most
    const char *scalar_reason; // if that is one lane wide
    double item_cost;
    bool bounded; // no loop of unknown length, and no import
} group_plan;

// With `keep_scalar`, items run one at a time unless the variant forces a width.
group_plan *plan_groups(const partition *split, bool keep_scalar);

static inline unsigned plan_block_items(simd_layout layout)
{
    return layout.width * layout.columns * layout.rows;
}
