#include "runtime/core/ndrange.h"

#include "base/numbers.h"
#include "protocol/capabilities.h"

enum {
    VECTOR_ITEMS = 16, // rows of a multiple of this fill the vectors of every CPU
    LARGEST_CHOSEN_GROUP = 256,
    GROUPS_PER_WORKER = 4,
    // Items may differ widely in cost, and the last tile decides when a launch ends.
    TILES_PER_WORKER = 64,
    LARGEST_TILE = 16384,
};

bool ndrange_is_uniform(const ndrange *range)
{
    for (unsigned d = 0; d < range->dimensions; d++)
        if (range->global[d] % range->local[d])
            return false;
    return true;
}

// The largest multiple of `step` up to `limit` that divides `size`, or zero.
static uint64_t largest_divisor(uint64_t size, uint64_t limit, uint64_t step)
{
    uint64_t divisor = min_u64(size, limit) / step * step;
    while (divisor && size % divisor)
        divisor -= step;
    return divisor;
}

static bool take_local_size(ndrange *range, const uint32_t size[3])
{
    for (unsigned d = 0; d < 3; d++)
        range->local[d] = size[d];
    return size[0] && size[1] && size[2];
}

static bool take_hint(ndrange *range, const uint32_t hint[3])
{
    for (unsigned d = 0; d < 3; d++)
        if (hint[d] > min_u64(range->global[d], LIMIT_WORK_GROUP_ITEMS))
            return false;
    return take_local_size(range, hint) && ndrange_is_uniform(range) &&
           ndrange_volume(range->local) <= LIMIT_WORK_GROUP_ITEMS;
}

void ndrange_choose_local_size(ndrange *range, const kernel_signature *kernel, unsigned workers)
{
    uint32_t whole_sub_groups[] = {kernel->required_sub_group_count * kernel->sub_group_size, 1, 1};
    if (take_local_size(range, kernel->required_local_size) ||
        take_local_size(range, whole_sub_groups) || take_hint(range, kernel->local_size_hint))
        return;
    uint64_t room = ndrange_volume(range->global) / (workers * GROUPS_PER_WORKER);
    uint64_t vector = max_u64(VECTOR_ITEMS, kernel->sub_group_size);
    room = min_u64(max_u64(room, vector), LARGEST_CHOSEN_GROUP);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t size = d == 0 ? largest_divisor(range->global[d], room, vector) : 0;
        range->local[d] = size ? size : max_u64(largest_divisor(range->global[d], room, 1), 1);
        room /= range->local[d];
    }
}

void ndrange_cut_into_tiles(ndrange *range, const weft_info *info, unsigned workers,
                            uint64_t least_items)
{
    uint64_t items = ndrange_volume(range->global) / (workers * TILES_PER_WORKER);
    items = min_u64(max_u64(items, least_items), LARGEST_TILE);

    // Start from one block, and grow each dimension to its whole length before the next. The lanes'
    // comes first, since memory is contiguous along it.
    for (unsigned d = 0; d < 3; d++)
        range->local[d] = min_u64(max_u64(info->block[d], 1), range->global[d]);
    // A block is no use if it leaves workers idle.
    uint64_t share = max_u64(ndrange_volume(range->global) / workers, least_items);
    for (unsigned i = 3; i-- > 0;) {
        uint64_t *size = &range->local[info->order[i]];
        while (*size > 1 && ndrange_volume(range->local) > share)
            *size = divide_up(*size, 2);
    }
    for (unsigned i = 0; i < 3; i++) {
        unsigned d = info->order[i];
        uint64_t block = range->local[d], blocks = divide_up(range->global[d], block);
        uint64_t tiles = divide_up(blocks, divide_up(items, ndrange_volume(range->local)));
        range->local[d] = min_u64(divide_up(blocks, tiles) * block, range->global[d]);
        if (tiles > 1)
            break;
    }
}

void ndrange_describe(const ndrange *range, weft_launch *record)
{
    record->work_dim = range->dimensions;
    record->is_transposed = false;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t global = range->global[d], local = range->local[d];
        record->global_offset[d] = range->offset[d];
        record->global_size[d] = global;
        record->local_size[d] = local;
        record->group_count[d] = global <= local ? 1 : divide_up(global, local);
    }
}
