// Checks and steps that the entry points for buffers and images share.
#pragma once

#include "runtime/api/enqueue.h"
#include "runtime/core/memory.h"
#include "runtime/queue/transfer.h"

// The flags of a new object are known, and none contradicts another.
bool check_memory_flags(api_call *call, cl_mem_flags flags);
// Fails with CL_INVALID_BUFFER_SIZE.
bool check_allocation_size(api_call *call, size_t size);
// `host_ptr` is given exactly if the flags call for it.
bool check_host_pointer(api_call *call, cl_mem_flags flags, const void *host_ptr);
// The flags of a view name no host pointer, and allow nothing that its parent forbids.
bool check_view_flags(api_call *call, cl_mem parent, cl_mem_flags flags);
// The list is NULL or empty, as it must be for an image.
bool check_memory_properties(api_call *call, const cl_mem_properties *properties);
// Stores a list that has been checked.
void memory_keep_properties(cl_mem memory, const cl_mem_properties *properties);

// A buffer or sub-buffer of the call's context.
bool check_buffer(api_call *call, cl_mem buffer, const char *argument);
// [offset, offset + size) lies within the object.
bool check_buffer_range(api_call *call, cl_mem buffer, size_t offset, size_t size);

// The object's CL_MEM_HOST_* flags allow it.
bool check_host_may_read(api_call *call, cl_mem memory);
bool check_host_may_write(api_call *call, cl_mem memory);
// The flags are valid and, unless `memory` is NULL, the object allows them.
bool check_map_flags(api_call *call, cl_mem memory, cl_map_flags flags);

bool check_migration_flags(api_call *call, cl_mem_migration_flags flags);

// Enqueues a map command and returns the start of the box, or fails the call and returns NULL.
void *enqueue_map(api_call *call, const command_request *request, transfer_place place,
                  const size_t region[3], cl_map_flags flags);
