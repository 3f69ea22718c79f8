// Who is running, what orders its accesses after those of others, and the races among the rest.
//
// Two accesses race if they touch the same byte, one writes, they are not both atomic, and their
// items are of different groups or have passed no barrier between them whose flags cover that
// memory. Writes of equal bytes do not count. An atomic that releases, or follows a fence, is taken
// to order all that ran before it: that can hide a race, but never invents one. Likewise, any
// meeting of a sub-group counts as a barrier among its items.
#pragma once

#include "runtime/reference/race_report.h"
#include "runtime/reference/shadow.h"

// `sub_group_size` may be zero.
void races_open(uint32_t sub_group_size);
// Returns false if the launch was too large to follow.
bool races_close(void);

// Groups come in order, and between two barriers so do a group's items.
void races_begin_group(uint64_t group, uint32_t item_count);
void races_resume(uint32_t item);
void races_return(void);
// All items that wait at a barrier are about to go on.
void races_pass_barrier(void);

// Counts the times that the items of a group have begun again from the first.
uint32_t races_epoch(void);

// The running item, or the copy that it is making. This is for all to read.
extern fault_party races_actor;

static inline fault_party races_party(uint32_t site, uint32_t flags)
{
    return (fault_party){races_actor.group, races_actor.item, site, flags};
}

// `value` is NULL unless the bytes that a write will store are known.
void races_inspect(const shadow_piece *piece, weft_access access, const void *value);
// Follows the last piece of an atomic write.
void races_end_atomic_write(weft_access access);
