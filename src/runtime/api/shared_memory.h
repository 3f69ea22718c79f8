// What shared virtual memory and unified shared memory have in common.
#pragma once

#include "runtime/api/linear_transfer.h"

// Checks the size and the alignment, and allocates in the call's context. Returns NULL on failure.
void *allocate_shared(api_call *call, shared_block wanted, cl_uint alignment);

// Whole bodies of entry points: they check the request too.
cl_int enqueue_pointer_copy(api_call *call, const command_request *request, void *dst_ptr,
                            const void *src_ptr, size_t size);
cl_int enqueue_pointer_fill(api_call *call, const command_request *request, void *pointer,
                            const void *pattern, size_t pattern_size, size_t size);
