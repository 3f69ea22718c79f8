// The work-item functions for sub-groups, and their barriers.
#include "sub_group/lanes.h"

HELPER uint sub_groups_for(uint items)
{
    return (items + WIDTH - 1) / WIDTH;
}

// The last sub-group of a work-group may have fewer items than lanes.
OVERLOAD uint get_sub_group_size(void)
{
    if (items_in_group() % WIDTH == 0) // known when the local size is
        return WIDTH;
    return min(WIDTH, (uint)items_in_group() - __weft_sub_group_id() * WIDTH);
}

OVERLOAD uint get_max_sub_group_size(void)
{
    return WIDTH;
}

OVERLOAD uint get_num_sub_groups(void)
{
    return sub_groups_for(items_in_group());
}

OVERLOAD uint get_enqueued_num_sub_groups(void)
{
    const __global ulong *size = __weft_launch()->local_size;
    return sub_groups_for(size[0] * size[1] * size[2]);
}

OVERLOAD uint get_sub_group_id(void)
{
    return __weft_sub_group_id();
}

OVERLOAD uint get_sub_group_local_id(void)
{
    return LANE;
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags)
{
    __weft_collective_barrier();
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    if (scope == memory_scope_device || scope == memory_scope_all_devices)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
    __weft_collective_barrier();
}
