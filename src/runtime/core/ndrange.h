// The index space of a launch, and how it is cut up.
#pragma once

#include "protocol/signature.h"
#include "weft/launch.h"

// Dimensions past `dimensions` have sizes of one and an offset of zero.
typedef struct ndrange {
    unsigned dimensions;
    uint64_t offset[3], global[3], local[3];
} ndrange;

static inline uint64_t ndrange_volume(const uint64_t sizes[3])
{
    return sizes[0] * sizes[1] * sizes[2];
}

// Whether the local size divides the global size.
bool ndrange_is_uniform(const ndrange *range);

// Sets the local size for an application that left it open: the kernel's required size, or else one
// that divides the global size. It depends on nothing but these arguments, and needs no compiler.
void ndrange_choose_local_size(ndrange *range, const kernel_signature *kernel, unsigned workers);

// For code that ignores groups: replaces the local size by tiles that follow memory in order and
// are many enough to balance the workers, yet have at least `least_items` items.
void ndrange_cut_into_tiles(ndrange *range, const weft_info *info, unsigned workers,
                            uint64_t least_items);

// Fills the record's offsets, sizes and counts.
void ndrange_describe(const ndrange *range, weft_launch *record);
