// Sub-groups on the reference executor: their items meet at each collective.
//
// An item leaves its value and yields. Once all stand still, those of each sub-group that are at
// the lowest-numbered place (see compiler/lower/sub_groups.h) are shown each other's values and go
// on. Like the executor, this serves one group at a time. Items are named by linear local id.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Begins a group. `width` is the kernel's sub-group size, or zero.
void meetings_open(uint32_t items, uint32_t width);
// Chooses the items that go on. False if none is at a meeting: then all are at a barrier.
bool meetings_convene(void);
bool meetings_may_go_on(uint32_t item);

// The primitives of kernels/sub_group/lanes.h, for the item that is running.
uint32_t meetings_sub_group_id(void);
uint32_t meetings_lane(void);
void meetings_name_place(uint32_t place);
void meetings_barrier(void);
uint64_t meetings_ballot(uint32_t vote);
uint32_t meetings_shuffle_32(uint32_t x, uint32_t lane);
uint64_t meetings_shuffle_64(uint64_t x, uint32_t lane);
uint32_t meetings_combine_32(uint32_t x, uint32_t neutral, uint32_t operation, uint32_t span,
                             uint32_t cluster_size);
uint64_t meetings_combine_64(uint64_t x, uint64_t neutral, uint32_t operation, uint32_t span,
                             uint32_t cluster_size);
