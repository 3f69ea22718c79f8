// The asynchronous copies of the running group, for the race checker.
//
// The first item to reach a copy makes all of it at once, as an actor of its own. Its accesses then
// count as under way until the group has waited for its event. The others only compare arguments.
#pragma once

#include <stdbool.h>
#include <stdint.h>

void copies_begin_group(uint32_t item_count);
// All items stand at a barrier, or have returned.
void copies_pass_barrier(void);
void copies_end_group(void);

// For the copy that made a record as this actor and in this epoch: whether it may be under way, as
// the running actor sees it.
bool copies_is_pending(uint32_t actor, uint32_t epoch);
// Whether the running item has called for that copy too.
bool copies_has_reached(uint32_t actor);
