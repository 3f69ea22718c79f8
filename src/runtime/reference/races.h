// The race checker (WEFT_CHECK=race), which watches one launch at a time on the reference executor.
//
// Two accesses race if they touch the same byte, one writes, they are not both atomic, and their
// items are of different groups or have passed no barrier between them. Writes of equal bytes do
// not count. An atomic that releases, or follows a fence, is taken to order all that ran before it:
// that can hide a race, but never invents one. Likewise, any meeting of a sub-group counts as a
// barrier among its items. The imports of weft/races.h are defined here.
#pragma once

#include "runtime/build/loader.h"

// Starts watching, if the code reports its accesses. Unless it does, the other functions do
// nothing. `local` is the memory of the `local` arguments.
void races_begin(const kernel_code *code, const kernel_signature *kernel, const weft_launch *launch,
                 const void *local);

// An item starts or goes on. Groups come in order, and between two barriers so do a group's items.
void races_resume(const uint64_t group_id[3], const uint64_t local_id[3]);
// The running item stops for one of these reasons.
void races_reach_barrier(void);
void races_return(void);
// All items that wait at a barrier are about to go on.
void races_pass_barrier(void);

// Prints what was found. Returns NULL, or why the launch must fail.
const char *races_end(void);
