// Pipes, under the plain names that Clang calls. It passes each packet's size and alignment last.
#include "overloads.h"
#include "weft/pipe.h"
#include "work_group.h"

typedef __global weft_pipe *pipe_handle;
typedef __private void *reservation; // a reserve_id_t

bool is_valid(reservation id) __asm__("_Z19is_valid_reserve_id13ocl_reserveid");
bool is_valid(reservation id)
{
    return (ulong)id != WEFT_NO_RESERVATION;
}

static int move(pipe_handle ring, uint end, reservation id, uint index, __generic void *value,
                uint bytes)
{
    __global void *packet = weft_pipe_packet(ring, (ulong)id, index, bytes);
    if (!packet)
        return -1;
    if (end == WEFT_PIPE_READ)
        __builtin_memcpy(value, packet, bytes);
    else
        __builtin_memcpy(packet, value, bytes);
    return 0;
}

// The first item of a group acts for all.
#define DEFINE_FOR_GROUP(group, verb, end, is_first, ...)                                     \
    reservation __##group##_reserve_##verb##_pipe(pipe_handle ring, uint packets, uint bytes, \
                                                  uint alignment)                             \
    {                                                                                         \
        ulong id = is_first ? weft_pipe_reserve(ring, end, packets) : 0;                      \
        return (reservation)group##_broadcast(id, __VA_ARGS__);                               \
    }                                                                                         \
    void __##group##_commit_##verb##_pipe(pipe_handle ring, reservation id, uint bytes,       \
                                          uint alignment)                                     \
    {                                                                                         \
        group##_barrier(CLK_GLOBAL_MEM_FENCE);                                                \
        if (is_first)                                                                         \
            weft_pipe_commit(ring, end, (ulong)id);                                           \
    }

#define DEFINE_END(verb, access, end)                                                          \
    int __##verb##_pipe_2(pipe_handle ring, __generic void *value, uint bytes, uint alignment) \
    {                                                                                          \
        ulong id = weft_pipe_reserve(ring, end, 1);                                            \
        int result = move(ring, end, (reservation)id, 0, value, bytes);                        \
        weft_pipe_commit(ring, end, id);                                                       \
        return result;                                                                         \
    }                                                                                          \
    int __##verb##_pipe_4(pipe_handle ring, reservation id, uint index, __generic void *value, \
                          uint bytes, uint alignment)                                          \
    {                                                                                          \
        return move(ring, end, id, index, value, bytes);                                       \
    }                                                                                          \
    reservation __reserve_##verb##_pipe(pipe_handle ring, uint packets, uint bytes,            \
                                        uint alignment)                                        \
    {                                                                                          \
        return (reservation)weft_pipe_reserve(ring, end, packets);                             \
    }                                                                                          \
    void __commit_##verb##_pipe(pipe_handle ring, reservation id, uint bytes, uint alignment)  \
    {                                                                                          \
        weft_pipe_commit(ring, end, (ulong)id);                                                \
    }                                                                                          \
    uint __get_pipe_num_packets_##access(pipe_handle ring, uint bytes, uint alignment)         \
    {                                                                                          \
        return weft_pipe_count(ring);                                                          \
    }                                                                                          \
    uint __get_pipe_max_packets_##access(pipe_handle ring, uint bytes, uint alignment)         \
    {                                                                                          \
        return weft_pipe_capacity(ring);                                                       \
    }                                                                                          \
    DEFINE_FOR_GROUP(work_group, verb, end, item_in_group() == 0, 0, 0, 0)                     \
    DEFINE_FOR_GROUP(sub_group, verb, end, get_sub_group_local_id() == 0, 0)

DEFINE_END(read, ro, WEFT_PIPE_READ)
DEFINE_END(write, wo, WEFT_PIPE_WRITE)
