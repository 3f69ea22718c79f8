// Shared virtual memory. It is the host's own, so mapping and migrating only take their turn.
#include "runtime/api/shared_memory.h"

#include "base/numbers.h"
#include "base/settings.h"
#include "runtime/output/findings.h"
#include "runtime/output/objects.h"
#include "runtime/queue/order.h"

#include <string.h>

enum {
    MAX_ALIGNMENT = 4096
};

typedef void(CL_CALLBACK *free_function)(cl_command_queue queue, cl_uint count, void *pointers[],
                                         void *user_data);

typedef struct deferred_free {
    free_function function; // NULL for the driver's own
    void *user_data;
    cl_uint count;
    void *pointers[];
} deferred_free;

void *allocate_shared(api_call *call, shared_block wanted, cl_uint alignment)
{
    if (!check_allocation_size(call, wanted.size) ||
        !REQUIRE(call, !alignment || (is_power_of_two(alignment) && alignment <= MAX_ALIGNMENT),
                 CL_INVALID_VALUE, "alignment is %u, not a power of two up to %d", alignment,
                 MAX_ALIGNMENT))
        return NULL;
    void *start = shared_allocate(&call->context->shared, wanted, alignment,
                                  call->context->devices[0]->workers);
    check_allocated(call, start);
    return start;
}

// WEFT_CHECK refuses a transfer that leaves its allocation, or whose allocation has been freed.
static bool check_allocation(api_call *call, const char *pointer, size_t size, const char *verb)
{
    if (!settings_get()->check || !size)
        return true;
    shared_block block = shared_find_owner(&call->context->shared, pointer);
    size_t offset = (uintptr_t)pointer - (uintptr_t)block.start;
    if (!block.start || (!block.is_freed && size <= block.size - offset))
        return true;
    finding found = {block.is_freed ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS,
                     .places = {call->name, verb}};
    bytes_printf(&found.details, "  %zu bytes at offset %zu of %s, which has ", size, offset,
                 objects_name_block(&block));
    if (block.is_freed)
        bytes_printf(&found.details, "been freed\n");
    else
        bytes_printf(&found.details, "%zu bytes\n", block.size);
    bytes_printf(&found.details, "  %s %s them\n", call->name, verb);
    return REQUIRE(call, !findings_report(&found), CL_INVALID_VALUE, FINDINGS_FAILURE);
}

cl_int enqueue_pointer_copy(api_call *call, const command_request *request, void *dst_ptr,
                            const void *src_ptr, size_t size)
{
    if (!check_request(call, request) ||
        !REQUIRE(call, dst_ptr && src_ptr, CL_INVALID_VALUE, "dst_ptr or src_ptr is NULL") ||
        !check_allocation(call, src_ptr, size, "reads") ||
        !check_allocation(call, dst_ptr, size, "writes") ||
        !check_apart(call, place_at(dst_ptr), place_at(src_ptr), size))
        return call->error;
    return enqueue_linear_copy(call, request, place_at(dst_ptr), place_at(src_ptr), size);
}

cl_int enqueue_pointer_fill(api_call *call, const command_request *request, void *pointer,
                            const void *pattern, size_t pattern_size, size_t size)
{
    if (!check_request(call, request) ||
        !REQUIRE(call, pointer, CL_INVALID_VALUE, "the destination is NULL") ||
        !check_allocation(call, pointer, size, "writes"))
        return call->error;
    return enqueue_linear_fill(call, request, place_at(pointer), (uintptr_t)pointer, size, pattern,
                               pattern_size);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    api_call call = API_CALL;
    cl_svm_mem_flags sharing = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !REQUIRE(&call, !(flags & ~(sharing | MEMORY_KERNEL_ACCESS)), CL_INVALID_VALUE,
                 "flags 0x%lx has unknown bits", flags) ||
        !check_memory_flags(&call, flags & ~sharing) ||
        !REQUIRE(&call, sharing != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE,
                 "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER"))
        return NULL;
    return allocate_shared(&call,
                           (shared_block){.size = size,
                                          .type = CL_MEM_TYPE_UNKNOWN_INTEL,
                                          .access = flags & MEMORY_KERNEL_ACCESS,
                                          .has_host_atomics = sharing & CL_MEM_SVM_ATOMICS},
                           alignment);
}

void clSVMFree(cl_context context, void *svm_pointer)
{
    api_call call = API_CALL;
    if (check_object(&call, context, OBJECT_CONTEXT, "context") && svm_pointer &&
        !shared_free(&context->shared, svm_pointer))
        api_fail(&call, CL_INVALID_VALUE, "svm_pointer is not an allocation of the context");
}

static cl_int run_free(command *self)
{
    deferred_free *work = self->payload;
    if (work->function) {
        order_note_host_function(self);
        work->function(self->event.queue, work->count, work->pointers, work->user_data);
        return CL_SUCCESS;
    }
    for (cl_uint i = 0; i < work->count; i++)
        shared_free(&self->event.header.context->shared, work->pointers[i]);
    return CL_SUCCESS;
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers,
                        void *svm_pointers[], free_function pfn_free_func, void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event)
{
    static const command_kind kind = {.run = run_free};
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_SVM_FREE, num_events_in_wait_list, event_wait_list, event, false};
    if (!check_request(&call, &request) ||
        !REQUIRE(&call, !num_svm_pointers == !svm_pointers, CL_INVALID_VALUE,
                 "svm_pointers must be NULL exactly if num_svm_pointers is zero"))
        return call.error;

    size_t bytes = num_svm_pointers * sizeof *svm_pointers;
    command *self = command_create(&request, &kind, sizeof(deferred_free) + bytes, 0);
    if (self) {
        deferred_free *work = self->payload;
        *work = (deferred_free){pfn_free_func, user_data, num_svm_pointers};
        if (svm_pointers)
            memcpy(work->pointers, svm_pointers, bytes);
    }
    return enqueue_submit(&call, &request, self);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_SVM_MEMCPY, num_events_in_wait_list, event_wait_list,
        event,         blocking_copy};
    return enqueue_pointer_copy(&call, &request, dst_ptr, src_ptr, size);
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_SVM_MEMFILL, num_events_in_wait_list, event_wait_list, event,
        false};
    return enqueue_pointer_fill(&call, &request, svm_ptr, pattern, pattern_size, size);
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_SVM_MAP, num_events_in_wait_list, event_wait_list,
        event,         blocking_map};
    if (!check_request(&call, &request) || !check_map_flags(&call, NULL, flags) ||
        !REQUIRE(&call, svm_ptr && size > 0, CL_INVALID_VALUE, "svm_ptr is NULL or size is zero"))
        return call.error;
    return enqueue_submit(&call, &request, command_create_empty(&request, NULL));
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_SVM_UNMAP, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) ||
        !REQUIRE(&call, svm_ptr, CL_INVALID_VALUE, "svm_ptr is NULL"))
        return call.error;
    return enqueue_submit(&call, &request, command_create_empty(&request, NULL));
}

// A pointer outside the context's allocations is the system's memory, whose extent is unknown.
static bool check_migrated_range(api_call *call, const char *pointer, size_t size)
{
    return REQUIRE(call, pointer, CL_INVALID_VALUE, "an entry of svm_pointers is NULL") &&
           REQUIRE(call, !shared_overruns(&call->context->shared, pointer, size), CL_INVALID_VALUE,
                   "an entry of sizes reaches past its allocation");
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_SVM_MIGRATE_MEM, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) || !check_migration_flags(&call, flags) ||
        !REQUIRE(&call, num_svm_pointers > 0 && svm_pointers, CL_INVALID_VALUE,
                 "svm_pointers is empty"))
        return call.error;
    for (cl_uint i = 0; i < num_svm_pointers; i++)
        if (!check_migrated_range(&call, svm_pointers[i], sizes ? sizes[i] : 0))
            return call.error;
    return enqueue_submit(&call, &request, command_create_empty(&request, NULL));
}
