// Pipes: memory objects that hold a ring of packets. include/weft/pipe.h has the kernels' side.
#pragma once

#include "runtime/core/memory.h"
#include "weft/pipe.h"

// Returns NULL when memory runs out.
cl_mem pipe_create(cl_context context, cl_mem_flags flags, uint32_t packet_bytes,
                   uint32_t capacity);

uint32_t pipe_packet_bytes(cl_mem pipe);

static inline weft_pipe *pipe_record(cl_mem pipe)
{
    return (weft_pipe *)pipe->data;
}
