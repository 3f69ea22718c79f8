// Command queues, and the commands that only order others.
#include "base/numbers.h"
#include "protocol/capabilities.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/event.h"
#include "runtime/api/info.h"
#include "runtime/api/properties.h"
#include "runtime/queue/wait.h"

#include <string.h>

static bool check_host_flags(api_call *call, cl_command_queue_properties flags)
{
    return REQUIRE(call, !(flags & ~(cl_ulong)QUEUE_SUPPORTED_FLAGS), CL_INVALID_VALUE,
                   "properties 0x%lx has unknown bits", flags);
}

static bool check_flags(api_call *call, cl_command_queue_properties flags, bool has_size)
{
    bool on_device = flags & CL_QUEUE_ON_DEVICE;
    return check_host_flags(call, flags & ~(CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) &&
           REQUIRE(call, on_device || !(has_size || flags & CL_QUEUE_ON_DEVICE_DEFAULT),
                   CL_INVALID_VALUE,
                   "only a queue on the device can have a size or be the default") &&
           REQUIRE(call, !on_device || flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                   CL_INVALID_VALUE, "a queue on the device must be out of order");
}

// Priorities and throttles have the same three values.
static bool check_hint(api_call *call, const property *hint, cl_command_queue_properties flags)
{
    return REQUIRE(call, is_power_of_two(hint->value) && hint->value <= CL_QUEUE_PRIORITY_LOW_KHR,
                   CL_INVALID_VALUE, "a priority or a throttle is not high, medium or low") &&
           REQUIRE(call, !hint->given || !(flags & CL_QUEUE_ON_DEVICE), CL_INVALID_QUEUE_PROPERTIES,
                   "a queue on the device cannot have a priority or a throttle");
}

static void apply_hints(cl_command_queue queue, uint64_t priority, uint64_t throttle)
{
    if (priority != CL_QUEUE_PRIORITY_MED_KHR)
        pool_lane_prioritise(&queue->lane,
                             priority == CL_QUEUE_PRIORITY_HIGH_KHR ? POOL_HIGH : POOL_LOW);
    queue->lane.is_throttled = throttle == CL_QUEUE_THROTTLE_LOW_KHR;
}

static bool check_home(api_call *call, cl_context context, cl_device_id device)
{
    return check_object(call, context, OBJECT_CONTEXT, "context") &&
           check_device_in_context(call, device, "device");
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_command_queue queue = NULL;
    if (check_home(&call, context, device) && check_host_flags(&call, properties))
        check_allocated(&call, queue = queue_create(context, device, properties));
    return api_return(&call, queue, errcode_ret);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    api_call call = API_CALL;
    enum {
        FLAGS,
        SIZE,
        PRIORITY,
        THROTTLE
    };
    property known[] = {
        [FLAGS] = {.name = CL_QUEUE_PROPERTIES},
        [SIZE] = {.name = CL_QUEUE_SIZE, .value = LIMIT_DEVICE_QUEUE_BYTES},
        [PRIORITY] = {.name = CL_QUEUE_PRIORITY_KHR, .value = CL_QUEUE_PRIORITY_MED_KHR},
        [THROTTLE] = {.name = CL_QUEUE_THROTTLE_KHR, .value = CL_QUEUE_THROTTLE_MED_KHR}};
    size_t length;
    if (!check_home(&call, context, device) ||
        !properties_read(&call, properties, known, COUNT_OF(known), CL_INVALID_VALUE, &length) ||
        !check_flags(&call, known[FLAGS].value, known[SIZE].given) ||
        !check_hint(&call, &known[PRIORITY], known[FLAGS].value) ||
        !check_hint(&call, &known[THROTTLE], known[FLAGS].value) ||
        !REQUIRE(&call, known[SIZE].value <= LIMIT_DEVICE_QUEUE_BYTES, CL_INVALID_VALUE,
                 "CL_QUEUE_SIZE is above CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE"))
        return api_return(&call, NULL, errcode_ret);

    // Threads that ask for the default queue at once must all get the same.
    static lock default_lock;
    bool is_default = known[FLAGS].value & CL_QUEUE_ON_DEVICE_DEFAULT;
    if (is_default)
        lock_acquire(&default_lock);
    cl_command_queue existing = is_default ? queue_default_on_device(context, device, true) : NULL;
    cl_command_queue queue =
        existing ? existing : queue_create(context, device, known[FLAGS].value);
    if (queue && !existing) {
        queue->device_bytes = known[SIZE].value;
        apply_hints(queue, known[PRIORITY].value, known[THROTTLE].value);
        queue->property_length = length;
        if (properties)
            memcpy(queue->properties, properties, length * sizeof *properties);
        if (is_default)
            queue_make_default(queue);
    }
    if (is_default)
        lock_release(&default_lock);
    check_allocated(&call, queue);
    return api_return(&call, queue, errcode_ret);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue command_queue)
{
    api_call call = API_CALL;
    if (check_home(&call, context, device) &&
        check_object(&call, command_queue, OBJECT_QUEUE, "command_queue") &&
        REQUIRE(&call,
                command_queue->flags & CL_QUEUE_ON_DEVICE && command_queue->device == device &&
                    command_queue->header.context == context,
                CL_INVALID_COMMAND_QUEUE, "command_queue is not on this device of this context"))
        queue_make_default(command_queue);
    return call.error;
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
    return api_retain(__func__, command_queue, OBJECT_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    return api_release(__func__, command_queue, OBJECT_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, command_queue, OBJECT_QUEUE, "command_queue"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_QUEUE_CONTEXT:
        return info_pointer(&reply, command_queue->header.context);
    case CL_QUEUE_DEVICE:
        return info_pointer(&reply, command_queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&command_queue->header));
    case CL_QUEUE_PROPERTIES:
        return info_ulong(&reply, command_queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return info_bytes(&reply, command_queue->properties,
                          command_queue->property_length * sizeof(cl_queue_properties));
    case CL_QUEUE_DEVICE_DEFAULT:
        return info_pointer(&reply,
                            queue_default_on_device(call.context, command_queue->device, false));
    case CL_QUEUE_SIZE:
        if (command_queue->flags & CL_QUEUE_ON_DEVICE)
            return info_uint(&reply, command_queue->device_bytes);
        return api_fail(&call, CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default:
        return info_unknown(&reply, param_name);
    }
}

cl_int clSetCommandQueueProperty(cl_command_queue command_queue,
                                 cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties)
{
    api_call call = API_CALL;
    if (!check_queue(&call, command_queue) || !check_host_flags(&call, properties))
        return call.error;
    cl_command_queue_properties old = command_queue->flags;
    cl_command_queue_properties flags = enable ? old | properties : old & ~properties;
    if ((flags ^ old) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        wait_for_queue(command_queue);
    command_queue->flags = flags;
    if (old_properties)
        *old_properties = old;
    return CL_SUCCESS;
}

// Commands are submitted as soon as they are enqueued.
cl_int clFlush(cl_command_queue command_queue)
{
    api_call call = API_CALL;
    check_queue(&call, command_queue);
    return call.error;
}

cl_int clFinish(cl_command_queue command_queue)
{
    api_call call = API_CALL;
    if (!check_queue(&call, command_queue))
        return call.error;
    wait_for_queue(command_queue);
    cl_int failure = queue_take_failure(command_queue, UINT64_MAX);
    if (failure)
        api_fail(&call, failure, "a command of command_queue failed");
    return call.error;
}

static cl_int enqueue_empty(api_call *call, const command_request *request)
{
    if (!check_request(call, request))
        return call->error;
    return enqueue_submit(call, request, command_create_empty(request, NULL));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MARKER, num_events_in_wait_list, event_wait_list, event, false};
    return enqueue_empty(&call, &request);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_BARRIER, num_events_in_wait_list, event_wait_list, event, false};
    return enqueue_empty(&call, &request);
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    api_call call = API_CALL;
    if (!check_queue(&call, command_queue) ||
        !REQUIRE(&call, event, CL_INVALID_VALUE, "event is NULL"))
        return call.error;
    return enqueue_empty(&call,
                         &(command_request){command_queue, CL_COMMAND_MARKER, .event = event});
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    api_call call = API_CALL;
    return enqueue_empty(&call, &(command_request){command_queue, .type = CL_COMMAND_BARRIER});
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event *event_list)
{
    api_call call = API_CALL;
    if (!check_queue(&call, command_queue) || !check_event_list(&call, num_events, event_list))
        return call.error;
    command_request request = {command_queue, CL_COMMAND_BARRIER, num_events, event_list, NULL,
                               false};
    return enqueue_empty(&call, &request);
}
