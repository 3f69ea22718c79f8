// What the three steps of planning share: plan.c prepares the regions, widths.c chooses the lanes,
// and blocks.c how many vectors run together.
#pragma once

#include "compiler/group/plan.h"

// One region, with the forms of its function that the choices are judged on.
typedef struct candidate {
    region_plan *plan;
    const cfg *whole, *lanes;             // for any item: as it is, and as lanes would run it
    const cfg *interior, *interior_lanes; // likewise, where all guards hold
    bool has_own_vectors;
} candidate;

typedef struct verdict {
    unsigned width;
    double cycles;
    const char *scalar_reason;
    const shapes *rejected;
    bool is_close; // between lanes and scalar code
} verdict;

typedef struct planner {
    group_plan *plan;
    const item *work;
    ir_unit *ir;
    bool keep_scalar;
    candidate *candidates; // by region
} planner;

typedef enum block_view {
    ONE_ROW,
    ONE_ROW_SURELY, // without assumptions, for code that cannot give up
    SEVERAL_ROWS,   // along the plan's second dimension
    ACROSS_ROWS,    // with the rows in the place of lanes
} block_view;

shapes *planner_analyse(const planner *state, const cfg *graph, unsigned lane_dimension,
                        block_view view);
// Whether items that differ only in this dimension can tell.
bool planner_uses_dimension(const planner *state, unsigned dimension);

// Sets the plan's order of dimensions and item cost, and returns a verdict for each region.
const verdict *planner_choose_widths(planner *state);

// Completes the plan of a region whose width is set. Returns a bit for each departure that would
// change its block.
unsigned planner_lay_out(const planner *state, const candidate *forms);
