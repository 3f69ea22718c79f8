// Entry points of optional features that the device lacks, with the errors that OpenCL 3.0 gives
// them.
#include "runtime/api/call.h"

#define UNUSED __attribute__((unused))

cl_mem clCreatePipe(cl_context context, UNUSED cl_mem_flags flags, UNUSED cl_uint pipe_packet_size,
                    UNUSED cl_uint pipe_max_packets, UNUSED const cl_pipe_properties *properties,
                    cl_int *errcode_ret)
{
    api_call call = API_CALL;
    if (check_object(&call, context, OBJECT_CONTEXT, "context"))
        api_fail(&call, CL_INVALID_OPERATION, "pipes are not supported");
    return api_return(&call, NULL, errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, UNUSED cl_pipe_info param_name, UNUSED size_t param_value_size,
                     UNUSED void *param_value, UNUSED size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (check_object(&call, pipe, OBJECT_MEMORY, "pipe"))
        api_fail(&call, CL_INVALID_MEM_OBJECT, "pipe is not a pipe");
    return call.error;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      UNUSED cl_command_queue command_queue)
{
    api_call call = API_CALL;
    if (check_object(&call, context, OBJECT_CONTEXT, "context") &&
        check_device_in_context(&call, device, "device"))
        api_fail(&call, CL_INVALID_OPERATION, "queues on the device are not supported");
    return call.error;
}
