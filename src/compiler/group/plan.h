// The schedule: every decision about how a group runs its regions, as one value.
//
// The planner makes it. The entry point, the vectoriser, the runtime's tiles and the report only
// read it. The way to make each access is part of the shapes that it names: see simd/access.h.
#pragma once

#include "compiler/group/guards.h"
#include "compiler/simd/simd.h"
#include "weft/launch.h"

// Ways in which a schedule may depart from the cost model's favourite.
typedef enum departure {
    DEPARTURE_NONE,
    DEPARTURE_OTHER_WIDTH,  // lanes for scalar code, and the reverse, wherever the two are close
    DEPARTURE_LARGER_BLOCK, // twice as many vectors run together
    DEPARTURE_SMALLER_BLOCK,
} departure;

typedef struct region_plan {
    const region *part;
    bool runs_once;        // it only computes the group's state
    LLVMValueRef function; // the region's, for the items that are visited
    guard_list guards;
    periodic_guard periodic;
    simd_layout layout;
    const shapes *interior; // the code for whole blocks of items at which all guards hold, if any
    const shapes *fallback; // the same without assumptions, for a block at which it gives up
    bool is_batched;        // its results are made a few at a time: see batches.h
    bool blocks_overlap;    // running an item twice does no harm, so a last block may reach back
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
    unsigned lane_dimension, row_dimension, outer_dimension;
    // Of the loops over a group's items; zero if only known at run time. With sub-groups, dimension
    // 0 is the lane and dimension 1 the sub-group.
    uint32_t extent[3];
    // The schedules that are worth measuring, the favourite first, and which of them this one is.
    departure departures[WEFT_MOST_SCHEDULES], departs;
    unsigned schedule_count;
    region_plan *regions;      // by number
    simd_layout main_layout;   // of the region that costs most
    const char *scalar_reason; // if that is one lane wide
    double item_cost;
    bool bounded; // no loop of unknown length, and no import
} group_plan;

// With `keep_scalar`, items run one at a time unless the variant forces a width.
group_plan *plan_groups(const partition *split, bool keep_scalar);

// Whether the loop over this dimension's items skips those that fail a periodic guard.
static inline bool plan_steps_along(const region_plan *plan, unsigned dimension)
{
    return plan->periodic.test && plan->periodic.dimension == dimension;
}

static inline unsigned plan_block_items(simd_layout layout)
{
    return layout.width * layout.columns * layout.rows;
}
