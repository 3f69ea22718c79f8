// The entry points for pipes.
#include "runtime/core/pipe.h"
#include "protocol/capabilities.h"
#include "runtime/api/info.h"

enum {
    PIPE_FLAGS = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS
};

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                    cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                    cl_int *errcode_ret)
{
    api_call call = API_CALL;
    size_t bytes = (size_t)pipe_packet_size * pipe_max_packets;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !REQUIRE(&call, !(flags & ~(cl_mem_flags)PIPE_FLAGS), CL_INVALID_VALUE,
                 "a pipe's flags can only be CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS") ||
        !REQUIRE(&call, !properties, CL_INVALID_VALUE, "properties must be NULL") ||
        !REQUIRE(&call, bytes > 0 && pipe_packet_size <= LIMIT_PIPE_PACKET_BYTES,
                 CL_INVALID_PIPE_SIZE, "a pipe needs at least one packet, of 1 to %d bytes",
                 LIMIT_PIPE_PACKET_BYTES))
        return api_return(&call, NULL, errcode_ret);
    cl_mem pipe =
        bytes <= device_max_allocation()
            ? pipe_create(context, flags ? flags : PIPE_FLAGS, pipe_packet_size, pipe_max_packets)
            : NULL;
    if (!pipe)
        api_fail(&call, CL_MEM_OBJECT_ALLOCATION_FAILURE, "no memory for %zu bytes", bytes);
    return api_return(&call, pipe, errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size,
                     void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, pipe, OBJECT_MEMORY, "pipe") ||
        !REQUIRE(&call, pipe->type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT,
                 "pipe is not a pipe"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PIPE_PACKET_SIZE:
        return info_uint(&reply, pipe_packet_bytes(pipe));
    case CL_PIPE_MAX_PACKETS:
        return info_uint(&reply, weft_pipe_capacity(pipe_record(pipe)));
    case CL_PIPE_PROPERTIES:
        return info_reserve(&reply, 0);
    default:
        return info_unknown(&reply, param_name);
    }
}
