// Async copies and prefetch. A group's items share out the elements and copy them at once, so that
// waiting for a copy is just a barrier, and events carry nothing.
#include "overloads.h"
#include "work_group.h"

// Vectors of three are copied as vectors of four.
#define DEFINE_COPY(to, from, T, n, to_stride, from_stride)                                       \
    OVERLOAD event_t async_work_group_strided_copy(to T##n *destination, const from T##n *source, \
                                                   size_t count, size_t stride, event_t event)    \
    {                                                                                             \
        typedef IF_THREE(n, T##4, T##n) whole;                                                    \
        for (size_t i = item_in_group(); i < count; i += items_in_group())                        \
            ((to whole *)destination)[i * to_stride] =                                            \
                ((const from whole *)source)[i * from_stride];                                    \
        return event;                                                                             \
    }                                                                                             \
    OVERLOAD event_t async_work_group_copy(to T##n *destination, const from T##n *source,         \
                                           size_t count, event_t event)                           \
    {                                                                                             \
        return async_work_group_strided_copy(destination, source, count, 1, event);               \
    }

// The CPU's own prefetchers do better than a hint from each item would.
#define DEFINE_COPIES(T, n)                                      \
    DEFINE_COPY(__local, __global, T, n, 1, stride)              \
    DEFINE_COPY(__global, __local, T, n, stride, 1)              \
    OVERLOAD void prefetch(const __global T##n *p, size_t count) \
    {                                                            \
    }
EACH_TYPE(EACH_SIZE, DEFINE_COPIES)

#define DEFINE_WAIT(space)                                            \
    OVERLOAD void wait_group_events(int count, space event_t *events) \
    {                                                                 \
        __weft_barrier();                                             \
    }
DEFINE_WAIT(__private)
DEFINE_WAIT(__generic)

// cl_khr_extended_async_copies. Lines are shared out among the items. Offsets and lengths count
// elements.
#define DEFINE_BLOCK_COPIES(to, from)                                                              \
    OVERLOAD event_t async_work_group_copy_3D3D(                                                   \
        to void *destination, size_t destination_offset, const from void *source,                  \
        size_t source_offset, size_t element_bytes, size_t elements, size_t lines, size_t planes,  \
        size_t source_line, size_t source_plane, size_t destination_line,                          \
        size_t destination_plane, event_t event)                                                   \
    {                                                                                              \
        for (size_t i = item_in_group(); i < lines * planes; i += items_in_group()) {              \
            size_t plane = i / lines, line = i % lines;                                            \
            size_t out = destination_offset + plane * destination_plane + line * destination_line; \
            size_t in = source_offset + plane * source_plane + line * source_line;                 \
            __builtin_memcpy((to char *)destination + out * element_bytes,                         \
                             (const from char *)source + in * element_bytes,                       \
                             elements * element_bytes);                                            \
        }                                                                                          \
        return event;                                                                              \
    }                                                                                              \
    OVERLOAD event_t async_work_group_copy_2D2D(                                                   \
        to void *destination, size_t destination_offset, const from void *source,                  \
        size_t source_offset, size_t element_bytes, size_t elements, size_t lines,                 \
        size_t source_line, size_t destination_line, event_t event)                                \
    {                                                                                              \
        return async_work_group_copy_3D3D(destination, destination_offset, source, source_offset,  \
                                          element_bytes, elements, lines, 1, source_line, 0,       \
                                          destination_line, 0, event);                             \
    }
DEFINE_BLOCK_COPIES(__local, __global)
DEFINE_BLOCK_COPIES(__global, __local)

// cl_khr_async_work_group_copy_fence.
OVERLOAD void async_work_group_copy_fence(cl_mem_fence_flags flags)
{
    __weft_barrier();
}
