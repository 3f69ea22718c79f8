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
