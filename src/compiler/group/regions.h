// Splits the item function at its barriers into regions that a whole group runs in turn.
//
// A region starts at a cut and ends where an item meets the next. Besides barriers, cuts go
// around the group-wide branches that steer between them, so that such control flow runs once
// rather than for each item, and no code is repeated in two regions.
#pragma once

#include "compiler/lower/item.h"
#include "compiler/shape/shape.h"

// A value that is needed after a cut.
typedef struct carried {
    LLVMValueRef value;
    bool uniform;    // the same for the whole group: kept once, in the group's state
    bool recomputed; // cheap to compute again from ids and uniform values: not kept at all
    bool *live_at;   // by region: whether its storage is in use there
    struct carried *shares_with;
    uint64_t offset; // in the state, or in each slot
} carried;

typedef VECTOR(carried *) carried_list;

// Region 0 is the first and is never jumped to, so its number can stand for returning.
enum {
    REGION_RETURN = 0,
    REGION_NEXT_OFFSET = 0, // in the state: a region with several exits stores its successor here
};

typedef struct region {
    unsigned number;
    cfg_block *start;
    cfg_blocks blocks;      // in order
    VECTOR(unsigned) exits; // the regions that can follow
    carried_list live;      // at the start, in order of definition
    carried_list inputs;    // the uniform ones of those, which are the function's extra parameters
    LLVMValueRef function;
} region;

typedef struct partition {
    item *work;
    const cfg *graph;
    const shapes *uniformity; // across the whole group
    const shapes *along_rows; // along dimension 0, once a region has needed them
    region **starting_at;     // by block index
    VECTOR(region *) regions;
    map carried;
    uint64_t state_bytes;
    // Whether items may return while others go on. Each slot then has a byte that says it did.
    bool has_dropouts;
    uint64_t dropout_offset;
} partition;

// Returns regions whose functions are ready to be vectorised. Defined in cuts.c.
partition *regions_split(item *work);

// Decides what each region needs from earlier ones, and where that is kept. Defined in carried.c.
void regions_find_carried(partition *split);
// The carried value whose storage `value` uses.
const carried *regions_storage(const carried *value);

// Writes a region's function. Defined in extract.c.
void regions_extract(partition *split, region *part);
