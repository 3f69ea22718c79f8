// Making buffers and sub-buffers.
#include "runtime/api/memory.h"
#include "runtime/api/properties.h"
#include "runtime/queue/transfer.h"
#include "weft/launch.h"

static bool check_properties(api_call *call, const cl_mem_properties *properties)
{
    property address = {.name = CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT};
    size_t length;
    return properties_read(call, properties, &address, 1, CL_INVALID_PROPERTY, &length) &&
           REQUIRE(call, address.value <= CL_TRUE, CL_INVALID_PROPERTY,
                   "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is neither true nor false");
}

static bool check_fits_shared_block(api_call *call, const char *pointer, size_t size)
{
    return REQUIRE(call, !shared_overruns(&call->context->shared, pointer, size),
                   CL_INVALID_BUFFER_SIZE, "size reaches past the allocation that host_ptr is in");
}

static cl_mem create_buffer(api_call *call, cl_context context, const cl_mem_properties *properties,
                            cl_mem_flags flags, size_t size, void *host_ptr)
{
    if (!check_object(call, context, OBJECT_CONTEXT, "context") ||
        !check_properties(call, properties) || !check_memory_flags(call, flags) ||
        !check_allocation_size(call, size) || !check_host_pointer(call, flags, host_ptr) ||
        (flags & CL_MEM_USE_HOST_PTR && !check_fits_shared_block(call, host_ptr, size)))
        return NULL;

    cl_mem buffer = memory_create(context, CL_MEM_OBJECT_BUFFER, flags, size, host_ptr);
    if (!REQUIRE(call, buffer, CL_MEM_OBJECT_ALLOCATION_FAILURE, "no memory for %zu bytes", size))
        return NULL;
    memory_keep_properties(buffer, properties);
    if (buffer->storage.data && memory_has_device_address(buffer) &&
        !REQUIRE(call, shared_add_buffer(&context->shared, buffer->data, size),
                 CL_OUT_OF_HOST_MEMORY, "out of memory")) {
        object_release(&buffer->header);
        return NULL;
    }
    if (flags & CL_MEM_COPY_HOST_PTR)
        transfer_initialize(context, (transfer_place){.start = buffer->data},
                            (transfer_place){.start = host_ptr}, (size_t[]){size, 1, 1});
    return buffer;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_mem buffer = create_buffer(&call, context, NULL, flags, size, host_ptr);
    return api_return(&call, buffer, errcode_ret);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_mem buffer = create_buffer(&call, context, properties, flags, size, host_ptr);
    return api_return(&call, buffer, errcode_ret);
}

static bool check_region(api_call *call, cl_mem buffer, const cl_buffer_region *region)
{
    return REQUIRE(call, region, CL_INVALID_VALUE, "buffer_create_info is NULL") &&
           REQUIRE(call, region->size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty") &&
           check_buffer_range(call, buffer, region->origin, region->size) &&
           REQUIRE(call, region->origin % WEFT_ALIGNMENT == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                   "origin %zu is not a multiple of %d", region->origin, WEFT_ALIGNMENT);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret)
{
    api_call call = API_CALL;
    const cl_buffer_region *region = buffer_create_info;
    if (!check_buffer(&call, buffer, "buffer") ||
        !REQUIRE(&call, !buffer->parent, CL_INVALID_MEM_OBJECT, "buffer is a sub-buffer") ||
        !check_view_flags(&call, buffer, flags) ||
        !REQUIRE(&call, buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE,
                 "buffer_create_type is not CL_BUFFER_CREATE_TYPE_REGION") ||
        !check_region(&call, buffer, region))
        return api_return(&call, NULL, errcode_ret);

    cl_mem part =
        memory_create_view(buffer, CL_MEM_OBJECT_BUFFER, flags, region->origin, region->size);
    check_allocated(&call, part);
    return api_return(&call, part, errcode_ret);
}
