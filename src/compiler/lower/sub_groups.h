// Kernels that use sub-groups. kernels/sub_group/lanes.h describes their primitives.
//
// Such a kernel's group is laid out as one row of lanes for each sub-group, whatever its real
// shape. The item's first two local ids are its place in that layout, its global ids are unused,
// and the ids that the kernel sees are computed. Collectives stay calls until they are vectorised.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/lower/item.h"

enum {
    ITEM_LANE = ITEM_LOCAL_ID,
    ITEM_SUB_GROUP_ID = ITEM_LOCAL_ID + 1,
};

#define COLLECTIVE "__weft_collective_"
#define COLLECTIVE_BALLOT COLLECTIVE "ballot"
#define COLLECTIVE_SHUFFLE COLLECTIVE "shuffle_"
#define COLLECTIVE_COMBINE COLLECTIVE "combine_"
// Ends an iteration of a loop. Its operand is whether the item will make another.
#define COLLECTIVE_REPEAT COLLECTIVE "repeat"

// The operands of the collectives.
enum {
    COLLECTIVE_VALUE,
    SHUFFLE_LANE,
    COMBINE_NEUTRAL = SHUFFLE_LANE,
    COMBINE_OPERATION,
    COMBINE_SPAN,
    COMBINE_CLUSTER_SIZE,
};

// Plans a kernel that requires a size of sub-group, but cannot tell it, like any other. Runs after
// lower_calls.
void lower_unused_sub_groups(item *work);
// Turns the sub-group's ids and width into parameters and constants. Runs after lower_calls.
void lower_sub_group_primitives(item *work);
// Builds the id that the kernel sees. `first` is ITEM_LOCAL_ID or ITEM_GLOBAL_ID.
LLVMValueRef sub_groups_item_id(const item *work, item_parameter first, unsigned dimension);

// Puts a COLLECTIVE_REPEAT in each loop that may be waiting for another sub-group. Sub-groups then
// take turns, so each needs slots of its own, as with barriers.
void lower_sub_group_waits(item *work);
// By block index: whether it can follow such a loop with no barrier between. The group must not
// gather there, since the awaited sub-group may have to go further. Barriers must start blocks.
const bool *sub_groups_find_blocks_after_waits(const ir_unit *ir, const cfg *graph);

// For the reference executor instead. Numbers the places where lanes meet, so that those at the
// lowest number are the ones to go on: the others are waiting for them further down.
void lower_sub_group_meetings(ir_unit *ir, LLVMValueRef kernel, unsigned size);
