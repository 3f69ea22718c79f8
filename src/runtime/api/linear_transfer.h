// Copies and fills of one run of bytes, in a buffer or at a pointer.
#pragma once

#include "runtime/api/memory.h"
#include "runtime/queue/transfer.h"

static inline transfer_place place_at(const void *pointer)
{
    return (transfer_place){.start = (char *)pointer};
}

// Fails with CL_MEM_COPY_OVERLAP.
bool check_apart(api_call *call, transfer_place to, transfer_place from, size_t size);

cl_int enqueue_linear_copy(api_call *call, const command_request *request, transfer_place to,
                           transfer_place from, size_t size);
// Checks the pattern, and that `size` and `offset`, which may be an address, are multiples of it.
cl_int enqueue_linear_fill(api_call *call, const command_request *request, transfer_place to,
                           size_t offset, size_t size, const void *pattern, size_t pattern_size);
