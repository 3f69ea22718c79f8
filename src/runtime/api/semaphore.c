// The entry points of cl_khr_semaphore.
#include "runtime/queue/semaphore.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/info.h"

#include <stdlib.h>
#include <string.h>

// Gives the semaphore's device, and the length of the list with its final zero.
static bool check_properties(api_call *call, const cl_properties *list, cl_device_id *device,
                             size_t *length)
{
    bool has_type = false;
    const cl_properties *next = list;
    for (*device = NULL; next && *next; next += 2) {
        if (*next == CL_SEMAPHORE_TYPE_KHR && !has_type) {
            has_type = true;
            if (!REQUIRE(call, next[1] == CL_SEMAPHORE_TYPE_BINARY_KHR, CL_INVALID_PROPERTY,
                         "the semaphore's type must be binary"))
                return false;
            continue;
        }
        if (!REQUIRE(call, *next == CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR && !*device,
                     CL_INVALID_PROPERTY, "a property is unknown or repeated"))
            return false;
        *device = (cl_device_id)next[1];
        if (!check_device_in_context(call, *device, "the semaphore's device") ||
            !REQUIRE(call, !next[2], CL_INVALID_DEVICE, "the list must have just one device"))
            return false;
        next++;
    }
    if (!REQUIRE(call, has_type, CL_INVALID_VALUE, "sema_props lacks CL_SEMAPHORE_TYPE_KHR") ||
        !REQUIRE(call, *device || call->context->device_count == 1, CL_INVALID_PROPERTY,
                 "sema_props must name one of the context's several devices"))
        return false;
    *device = *device ? *device : call->context->devices[0];
    *length = next - list + 1;
    return true;
}

cl_semaphore_khr clCreateSemaphoreWithPropertiesKHR(cl_context context,
                                                    const cl_semaphore_properties_khr *sema_props,
                                                    cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_device_id device;
    size_t length;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !check_properties(&call, sema_props, &device, &length))
        return api_return(&call, NULL, errcode_ret);
    cl_semaphore_khr semaphore = semaphore_create(context, device);
    if (check_allocated(&call, semaphore)) {
        memcpy(semaphore->properties, sema_props, length * sizeof *sema_props);
        semaphore->property_length = length;
    }
    return api_return(&call, semaphore, errcode_ret);
}

static bool check_use(api_call *call, const command_request *request,
                      const cl_semaphore_khr *semaphores, cl_uint count)
{
    if (!check_request(call, request) ||
        !REQUIRE(call, count && semaphores, CL_INVALID_VALUE, "sema_objects is NULL or empty"))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!check_object_in_context(call, semaphores[i], OBJECT_SEMAPHORE,
                                     "an entry of sema_objects") ||
            !REQUIRE(call, semaphores[i]->device == request->queue->device,
                     CL_INVALID_COMMAND_QUEUE, "sema_objects[%u] is of another device", i))
            return false;
    for (cl_uint i = 0; i < request->wait_count; i++)
        if (!REQUIRE(call, event_status(request->wait_list[i]) >= 0,
                     CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event_wait_list[%u] has failed",
                     i))
            return false;
    return true;
}

cl_int clEnqueueSignalSemaphoresKHR(cl_command_queue command_queue, cl_uint num_sema_objects,
                                    const cl_semaphore_khr *sema_objects,
                                    const cl_semaphore_payload_khr *sema_payload_list,
                                    cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    (void)sema_payload_list; // binary semaphores have none
    api_call call = API_CALL;
    command_request request = {command_queue,
                               CL_COMMAND_SEMAPHORE_SIGNAL_KHR,
                               num_events_in_wait_list,
                               event_wait_list,
                               event,
                               false};
    if (!check_use(&call, &request, sema_objects, num_sema_objects))
        return call.error;
    command *signal = semaphore_command(&request, sema_objects, num_sema_objects);
    // Others may already depend on the command, so from here on a failure shows in its event.
    for (cl_uint i = 0; signal && i < num_sema_objects; i++) {
        if (semaphore_pair_signal(sema_objects[i], &signal->event))
            continue;
        context_report_failure(call.context, "a semaphore's signal failed: out of memory");
        atomic_store(&signal->event.failure, CL_OUT_OF_HOST_MEMORY);
        atomic_store(&signal->doomed, true);
    }
    return enqueue_submit(&call, &request, signal);
}

cl_int clEnqueueWaitSemaphoresKHR(cl_command_queue command_queue, cl_uint num_sema_objects,
                                  const cl_semaphore_khr *sema_objects,
                                  const cl_semaphore_payload_khr *sema_payload_list,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    (void)sema_payload_list;
    api_call call = API_CALL;
    command_request request = {command_queue,
                               CL_COMMAND_SEMAPHORE_WAIT_KHR,
                               num_events_in_wait_list,
                               event_wait_list,
                               event,
                               false};
    if (!check_use(&call, &request, sema_objects, num_sema_objects))
        return call.error;
    cl_event *awaited = calloc((size_t)num_sema_objects + request.wait_count, sizeof *awaited);
    if (!check_allocated(&call, awaited))
        return call.error;
    for (cl_uint i = 0; i < request.wait_count; i++)
        awaited[num_sema_objects + i] = event_wait_list[i];
    request.wait_list = awaited;
    request.wait_count += num_sema_objects;

    command *wait = semaphore_command(&request, sema_objects, num_sema_objects);
    cl_uint paired = 0;
    while (wait && paired < num_sema_objects &&
           (awaited[paired] = semaphore_pair_wait(sema_objects[paired])))
        paired++;
    if (wait && paired < num_sema_objects) {
        command_discard(wait);
        wait = NULL;
    }
    enqueue_submit(&call, &request, wait);
    while (paired)
        object_drop(&awaited[--paired]->header);
    free(awaited);
    return call.error;
}

cl_int clGetSemaphoreInfoKHR(cl_semaphore_khr sema_object, cl_semaphore_info_khr param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, sema_object, OBJECT_SEMAPHORE, "sema_object"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_SEMAPHORE_CONTEXT_KHR:
        return info_pointer(&reply, sema_object->header.context);
    case CL_SEMAPHORE_REFERENCE_COUNT_KHR:
        return info_uint(&reply, object_references(&sema_object->header));
    case CL_SEMAPHORE_PROPERTIES_KHR:
        return info_bytes(&reply, sema_object->properties,
                          sema_object->property_length * sizeof(cl_properties));
    case CL_SEMAPHORE_TYPE_KHR:
        return info_uint(&reply, CL_SEMAPHORE_TYPE_BINARY_KHR);
    case CL_SEMAPHORE_PAYLOAD_KHR:
        return info_ulong(&reply, atomic_load(&sema_object->signalled));
    case CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR:
        return info_pointer(&reply, sema_object->device);
    default:
        return info_unknown(&reply, param_name);
    }
}

// Of cl_khr_external_semaphore, which the device lacks. Programs that look up the functions of both
// extensions together give up if one is missing.
cl_int clGetSemaphoreHandleForTypeKHR(cl_semaphore_khr sema_object, cl_device_id device,
                                      cl_external_semaphore_handle_type_khr handle_type,
                                      size_t handle_size, void *handle_ptr, size_t *handle_size_ret)
{
    (void)device, (void)handle_type, (void)handle_size, (void)handle_ptr, (void)handle_size_ret;
    api_call call = API_CALL;
    if (!check_object(&call, sema_object, OBJECT_SEMAPHORE, "sema_object"))
        return call.error;
    return api_fail(&call, CL_INVALID_VALUE, "the semaphore has no handle to export");
}

cl_int clRetainSemaphoreKHR(cl_semaphore_khr sema_object)
{
    return api_retain(__func__, sema_object, OBJECT_SEMAPHORE);
}

cl_int clReleaseSemaphoreKHR(cl_semaphore_khr sema_object)
{
    return api_release(__func__, sema_object, OBJECT_SEMAPHORE);
}
