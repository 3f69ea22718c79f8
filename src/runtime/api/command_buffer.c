// The life of a command buffer (cl_khr_command_buffer). command_recording.c and mutable_dispatch.c
// put commands into it.
#include "runtime/queue/command_buffer.h"
#include "base/numbers.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/entry_point.h"
#include "runtime/api/info.h"
#include "runtime/api/properties.h"

#include <string.h>

static bool check_buffer_handle(api_call *call, cl_command_buffer_khr buffer)
{
    return check_object(call, buffer, OBJECT_COMMAND_BUFFER, "command_buffer");
}

static cl_command_buffer_khr create(cl_uint num_queues, const cl_command_queue *queues,
                                    const cl_properties *properties, cl_int *errcode_ret)
{
    enum {
        FLAGS,
        ASSERTS
    };
    property known[] = {
        [FLAGS] = {.name = CL_COMMAND_BUFFER_FLAGS_KHR},
        [ASSERTS] = {.name = CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR},
    };
    const cl_bitfield flags =
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
    api_call call = {.name = "clCreateCommandBufferKHR"};
    size_t length;
    if (!REQUIRE(&call, queues && num_queues == 1, CL_INVALID_VALUE,
                 "queues must have one entry") ||
        !check_queue(&call, queues[0]) ||
        !properties_read(&call, properties, known, COUNT_OF(known), CL_INVALID_VALUE, &length) ||
        !REQUIRE(&call,
                 !(known[FLAGS].value & ~flags) &&
                     known[ASSERTS].value <=
                         CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR,
                 CL_INVALID_VALUE, "a property has unknown bits"))
        return api_return(&call, NULL, errcode_ret);

    cl_command_buffer_khr buffer = command_buffer_create(queues[0]);
    if (check_allocated(&call, buffer)) {
        buffer->flags = known[FLAGS].value;
        buffer->asserts = known[ASSERTS].value;
        buffer->property_length = length;
        if (length)
            memcpy(buffer->properties, properties, length * sizeof *properties);
    }
    return api_return(&call, buffer, errcode_ret);
}

static cl_int retain(cl_command_buffer_khr buffer)
{
    return api_retain("clRetainCommandBufferKHR", buffer, OBJECT_COMMAND_BUFFER);
}

static cl_int release(cl_command_buffer_khr buffer)
{
    return api_release("clReleaseCommandBufferKHR", buffer, OBJECT_COMMAND_BUFFER);
}

static cl_int finalise(cl_command_buffer_khr buffer)
{
    api_call call = {.name = "clFinalizeCommandBufferKHR"};
    if (check_buffer_handle(&call, buffer) && atomic_exchange(&buffer->finalised, true))
        api_fail(&call, CL_INVALID_OPERATION, "command_buffer is already finalised");
    return call.error;
}

static bool check_other_queue(api_call *call, cl_command_buffer_khr buffer, cl_uint count,
                              const cl_command_queue *queues)
{
    if (!REQUIRE(call, count == (queues != NULL), CL_INVALID_VALUE,
                 "queues must be NULL or have one entry"))
        return false;
    return !queues || (check_object_in_context(call, *queues, OBJECT_QUEUE, "queues[0]") &&
                       REQUIRE(call, (*queues)->device == buffer->queue->device, CL_INVALID_DEVICE,
                               "queues[0] is of another device than command_buffer"));
}

static cl_int enqueue(cl_uint num_queues, cl_command_queue *queues, cl_command_buffer_khr buffer,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    api_call call = {.name = "clEnqueueCommandBufferKHR"};
    if (!check_buffer_handle(&call, buffer) ||
        !REQUIRE(&call, atomic_load(&buffer->finalised), CL_INVALID_OPERATION,
                 "command_buffer is not finalised") ||
        !check_other_queue(&call, buffer, num_queues, queues))
        return call.error;
    command_request request = {queues ? *queues : buffer->queue,
                               CL_COMMAND_COMMAND_BUFFER_KHR,
                               wait_count,
                               wait_list,
                               event,
                               false};
    if (!check_request(&call, &request))
        return call.error;
    recording *steps = command_buffer_hold_recording(buffer);
    if (steps->incomplete) {
        recording_drop(steps);
        return api_fail(&call, CL_INVALID_OPERATION, "an argument of a recorded kernel is not set");
    }
    return enqueue_submit(&call, &request, command_buffer_replay(&request, buffer, steps));
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr buffer)
{
    if (!atomic_load(&buffer->finalised))
        return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    recording *steps = command_buffer_hold_recording(buffer);
    bool incomplete = steps->incomplete;
    recording_drop(steps);
    return incomplete ? CL_COMMAND_BUFFER_STATE_FINALIZED_KHR
                      : CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
}

static cl_int get_info(cl_command_buffer_khr buffer, cl_command_buffer_info_khr param_name,
                       size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    api_call call = {.name = "clGetCommandBufferInfoKHR"};
    if (!check_buffer_handle(&call, buffer))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:
        return info_uint(&reply, 1);
    case CL_COMMAND_BUFFER_QUEUES_KHR:
        return info_pointer(&reply, buffer->queue);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
        return info_uint(&reply, object_references(&buffer->header));
    case CL_COMMAND_BUFFER_STATE_KHR:
        return info_uint(&reply, state_of(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return info_bytes(&reply, buffer->properties,
                          buffer->property_length * sizeof(cl_properties));
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
        return info_pointer(&reply, buffer->header.context);
    default:
        return info_unknown(&reply, param_name);
    }
}

const entry_point command_buffer_entry_points[] = {
    {"clCreateCommandBufferKHR", (void *)create},
    {"clRetainCommandBufferKHR", (void *)retain},
    {"clReleaseCommandBufferKHR", (void *)release},
    {"clFinalizeCommandBufferKHR", (void *)finalise},
    {"clEnqueueCommandBufferKHR", (void *)enqueue},
    {"clGetCommandBufferInfoKHR", (void *)get_info},
    {NULL, NULL},
};
