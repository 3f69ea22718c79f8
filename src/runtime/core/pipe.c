#include "runtime/core/pipe.h"

#include <stdalign.h>

// Packets are counted from the pipe's creation. What one end has reserved reaches the other only
// when none of its reservations is open, as is so after every kernel. So nothing ever waits.
typedef struct ring_end {
    uint64_t reserved, committed, published;
} ring_end;

struct weft_pipe {
    lock ends_lock;
    uint32_t packet_bytes, capacity;
    ring_end ends[2];
    alignas(max_align_t) char packets[];
};

// A reservation has its first slot in its low half, and its number of packets in its high half.
static uint32_t packets_of(uint64_t reservation)
{
    return reservation == WEFT_NO_RESERVATION ? 0 : reservation >> 32;
}

cl_mem pipe_create(cl_context context, cl_mem_flags flags, uint32_t packet_bytes, uint32_t capacity)
{
    cl_mem pipe = memory_create(context, CL_MEM_OBJECT_PIPE, flags,
                                sizeof(weft_pipe) + (size_t)packet_bytes * capacity, NULL);
    if (pipe) {
        pipe_record(pipe)->packet_bytes = packet_bytes;
        pipe_record(pipe)->capacity = capacity;
    }
    return pipe;
}

uint32_t pipe_packet_bytes(cl_mem pipe)
{
    return pipe_record(pipe)->packet_bytes;
}

uint64_t weft_pipe_reserve(weft_pipe *ring, uint32_t end, uint32_t packets)
{
    lock_acquire(&ring->ends_lock);
    uint64_t first = ring->ends[end].reserved;
    uint64_t limit = ring->ends[!end].published + (end == WEFT_PIPE_WRITE ? ring->capacity : 0);
    bool fits = packets <= limit - first;
    if (fits)
        ring->ends[end].reserved += packets;
    lock_release(&ring->ends_lock);
    return fits ? (uint64_t)packets << 32 | first % ring->capacity : WEFT_NO_RESERVATION;
}

void weft_pipe_commit(weft_pipe *ring, uint32_t end, uint64_t reservation)
{
    ring_end *own = &ring->ends[end];
    lock_acquire(&ring->ends_lock);
    own->committed += packets_of(reservation);
    if (own->committed >= own->reserved) // more only if a kernel commits twice
        own->published = own->committed = own->reserved;
    lock_release(&ring->ends_lock);
}

void *weft_pipe_packet(weft_pipe *ring, uint64_t reservation, uint32_t index, uint32_t bytes)
{
    if (index >= packets_of(reservation) || bytes > ring->packet_bytes)
        return NULL;
    uint64_t slot = ((reservation & UINT32_MAX) + index) % ring->capacity;
    return ring->packets + slot * ring->packet_bytes;
}

uint32_t weft_pipe_count(weft_pipe *ring)
{
    lock_acquire(&ring->ends_lock);
    uint32_t count = ring->ends[WEFT_PIPE_WRITE].reserved - ring->ends[WEFT_PIPE_READ].reserved;
    lock_release(&ring->ends_lock);
    return count;
}

uint32_t weft_pipe_capacity(weft_pipe *ring)
{
    return ring->capacity;
}
