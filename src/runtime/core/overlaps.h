// What a launch's arguments say of the memory that it reaches: how large it is, and what overlaps.
//
// A memory object reaches its own bytes, and a pointer reaches the whole allocation that it points
// into. Any aligned word of a by-value argument that holds such an address counts as a pointer too.
// A pointer argument into memory that is not on record may reach anything.
#pragma once

#include "runtime/core/kernel.h"

// Returns the variant_flags that hold. Leaves the unused entries of `found` as they are.
uint32_t overlaps_find(cl_kernel kernel, variant_overlaps *found);
