// Work-item functions, barriers and the memory fences of OpenCL C 1.x.
#include "overloads.h"
#include "work_group.h"

// The primitives take constant dimensions only. One that does not exist gives `otherwise`.
#define BY_DIMENSION(name, value_at, otherwise) \
    OVERLOAD size_t name(uint dimension)        \
    {                                           \
        return dimension == 0   ? value_at(0)   \
               : dimension == 1 ? value_at(1)   \
               : dimension == 2 ? value_at(2)   \
                                : otherwise;    \
    }

#define GLOBAL_SIZE(d) __weft_launch()->global_size[d]
#define GLOBAL_OFFSET(d) __weft_launch()->global_offset[d]
#define ENQUEUED_SIZE(d) __weft_launch()->local_size[d]
#define GROUP_COUNT(d) __weft_launch()->group_count[d]

BY_DIMENSION(get_global_id, __weft_global_id, 0)
BY_DIMENSION(get_local_id, __weft_local_id, 0)
BY_DIMENSION(get_group_id, __weft_group_id, 0)
BY_DIMENSION(get_global_offset, GLOBAL_OFFSET, 0)
BY_DIMENSION(get_global_size, GLOBAL_SIZE, 1)
BY_DIMENSION(get_local_size, __weft_local_size, 1)
BY_DIMENSION(get_enqueued_local_size, ENQUEUED_SIZE, 1)
BY_DIMENSION(get_num_groups, GROUP_COUNT, 1)

OVERLOAD uint get_work_dim(void)
{
    return __weft_launch()->work_dim;
}

OVERLOAD size_t get_global_linear_id(void)
{
    size_t x = __weft_global_id(0) - GLOBAL_OFFSET(0);
    size_t y = __weft_global_id(1) - GLOBAL_OFFSET(1);
    size_t z = __weft_global_id(2) - GLOBAL_OFFSET(2);
    return (z * GLOBAL_SIZE(1) + y) * GLOBAL_SIZE(0) + x;
}

OVERLOAD size_t get_local_linear_id(void)
{
    return item_in_group();
}

// A group's items share a thread, so a barrier orders all memory for them whatever its flags.
OVERLOAD void barrier(cl_mem_fence_flags flags)
{
    __weft_barrier();
}

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags)
{
    __weft_barrier();
}

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    if (scope == memory_scope_device || scope == memory_scope_all_devices)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
    __weft_barrier();
}

OVERLOAD void mem_fence(cl_mem_fence_flags flags)
{
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

OVERLOAD void read_mem_fence(cl_mem_fence_flags flags)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

OVERLOAD void write_mem_fence(cl_mem_fence_flags flags)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
}
