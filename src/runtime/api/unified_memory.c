// cl_intel_unified_shared_memory. Its three types of allocation differ only in what queries say.
#include "runtime/api/info.h"
#include "runtime/api/properties.h"
#include "runtime/api/shared_memory.h"
#include "runtime/queue/wait.h"

static bool read_flags(api_call *call, const cl_mem_properties_intel *properties,
                       shared_block *wanted)
{
    property flags = {.name = CL_MEM_ALLOC_FLAGS_INTEL};
    size_t length;
    if (!properties_read(call, properties, &flags, 1, CL_INVALID_PROPERTY, &length))
        return false;
    wanted->flags = flags.value;
    uint64_t placement = flags.value & ~(uint64_t)CL_MEM_ALLOC_WRITE_COMBINED_INTEL;
    bool is_placement = placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL ||
                        placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    return REQUIRE(call, !placement || (is_placement && wanted->type == CL_MEM_TYPE_SHARED_INTEL),
                   CL_INVALID_PROPERTY, "allocation flags 0x%lx are not valid here", flags.value);
}

static void *allocate(api_call *call, cl_context context, const cl_mem_properties_intel *properties,
                      shared_block wanted, cl_uint alignment, cl_int *errcode_ret)
{
    bool has_device = wanted.device || wanted.type == CL_MEM_TYPE_DEVICE_INTEL;
    wanted.has_host_atomics = wanted.type != CL_MEM_TYPE_DEVICE_INTEL;
    void *start = NULL;
    if (check_object(call, context, OBJECT_CONTEXT, "context") &&
        (!has_device || check_device_in_context(call, wanted.device, "device")) &&
        read_flags(call, properties, &wanted) &&
        REQUIRE(call, alignment <= sizeof(cl_long16), CL_INVALID_VALUE,
                "alignment is %u, more than the largest type needs", alignment))
        start = allocate_shared(call, wanted, alignment);
    return api_return(call, start, errcode_ret);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    shared_block wanted = {.size = size, .type = CL_MEM_TYPE_HOST_INTEL};
    return allocate(&call, context, properties, wanted, alignment, errcode_ret);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    shared_block wanted = {.size = size, .type = CL_MEM_TYPE_DEVICE_INTEL, .device = device};
    return allocate(&call, context, properties, wanted, alignment, errcode_ret);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    shared_block wanted = {.size = size, .type = CL_MEM_TYPE_SHARED_INTEL, .device = device};
    return allocate(&call, context, properties, wanted, alignment, errcode_ret);
}

static cl_int free_unified(api_call *call, cl_context context, void *ptr, bool blocking)
{
    if (!check_object(call, context, OBJECT_CONTEXT, "context") || !ptr)
        return call->error;
    shared_block block = shared_find(&context->shared, ptr);
    if (block.start != ptr || block.type == CL_MEM_TYPE_UNKNOWN_INTEL)
        return api_fail(call, CL_INVALID_VALUE, "ptr is not an allocation of the context");
    // Any kernel might reach the block through a pointer in memory.
    if (blocking)
        wait_for_context(context);
    shared_free(&context->shared, ptr);
    return CL_SUCCESS;
}

cl_int clMemFreeINTEL(cl_context context, void *ptr)
{
    api_call call = API_CALL;
    return free_unified(&call, context, ptr, false);
}

cl_int clMemBlockingFreeINTEL(cl_context context, void *ptr)
{
    api_call call = API_CALL;
    return free_unified(&call, context, ptr, true);
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *ptr, cl_mem_info_intel param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context"))
        return call.error;
    shared_block block = shared_find(&context->shared, ptr);
    if (block.type == CL_MEM_TYPE_UNKNOWN_INTEL)
        block = (shared_block){.type = block.type};
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return info_uint(&reply, block.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
        return info_pointer(&reply, block.start);
    case CL_MEM_ALLOC_SIZE_INTEL:
        return info_size(&reply, block.size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return info_pointer(&reply, block.device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return info_ulong(&reply, block.flags);
    default:
        return info_unknown(&reply, param_name);
    }
}

cl_int clEnqueueMemFillINTEL(cl_command_queue command_queue, void *dst_ptr, const void *pattern,
                             size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MEMFILL_INTEL, num_events_in_wait_list, event_wait_list, event,
        false};
    return enqueue_pointer_fill(&call, &request, dst_ptr, pattern, pattern_size, size);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue command_queue, void *dst_ptr, cl_int value,
                            size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MEMFILL_INTEL, num_events_in_wait_list, event_wait_list, event,
        false};
    return enqueue_pointer_fill(&call, &request, dst_ptr, &(cl_uchar){value}, 1, size);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue command_queue, cl_bool blocking, void *dst_ptr,
                            const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MEMCPY_INTEL, num_events_in_wait_list, event_wait_list, event,
        blocking};
    return enqueue_pointer_copy(&call, &request, dst_ptr, src_ptr, size);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                                cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
    (void)ptr, (void)size;
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MIGRATEMEM_INTEL, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) || !check_migration_flags(&call, flags))
        return call.error;
    return enqueue_submit(&call, &request, command_create_empty(&request, NULL));
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue command_queue, const void *ptr, size_t size,
                               cl_mem_advice_intel advice, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    (void)ptr, (void)size;
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MEMADVISE_INTEL, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) ||
        !REQUIRE(&call, advice == 0, CL_INVALID_VALUE, "advice 0x%x is not supported", advice))
        return call.error;
    return enqueue_submit(&call, &request, command_create_empty(&request, NULL));
}
