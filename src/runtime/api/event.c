#include "runtime/api/event.h"

#include "runtime/api/info.h"
#include "runtime/queue/graph.h"
#include "runtime/queue/order.h"
#include "runtime/queue/wait.h"

bool check_event_list(api_call *call, cl_uint count, const cl_event *events)
{
    if (!REQUIRE(call, count > 0 && events, CL_INVALID_VALUE, "event_list is empty"))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!check_object_in_context(call, events[i], OBJECT_EVENT, "an entry of event_list"))
            return false;
    return true;
}

// The host hears of a failure when it waits for that command, or for one that comes after it.
static cl_int take_failure(cl_event event)
{
    const command *work = (const command *)event;
    return event->queue && (event->failure || work->after_all_earlier)
               ? queue_take_failure(event->queue, work->ticket)
               : CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    api_call call = API_CALL;
    if (!check_event_list(&call, num_events, event_list))
        return call.error;
    // Callbacks may release the events while this thread waits for them.
    for (cl_uint i = 0; i < num_events; i++)
        object_hold(&event_list[i]->header);
    // The last is usually the newest, and then one wait covers all.
    for (cl_uint i = num_events; i-- > 0;) {
        cl_int status = wait_for_event(event_list[i]);
        cl_int failure = take_failure(event_list[i]);
        if (status < 0 && call.error == CL_SUCCESS)
            api_fail(&call, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                     "event_list[%u] failed with status %d", i, status);
        else if (failure && call.error == CL_SUCCESS)
            api_fail(&call, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                     "a command before event_list[%u] in its queue failed", i);
        object_drop(&event_list[i]->header);
    }
    return call.error;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_event event = NULL;
    if (check_object(&call, context, OBJECT_CONTEXT, "context"))
        check_allocated(&call, event = event_create_user(context));
    return api_return(&call, event, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
    api_call call = API_CALL;
    if (check_object(&call, event, OBJECT_EVENT, "event") &&
        REQUIRE(&call, !event->queue, CL_INVALID_EVENT, "event is not a user event") &&
        REQUIRE(&call, execution_status <= CL_COMPLETE, CL_INVALID_VALUE,
                "execution_status is neither CL_COMPLETE nor negative") &&
        REQUIRE(&call, !atomic_exchange(&event->decided, true), CL_INVALID_OPERATION,
                "the status of event was already set"))
        graph_finish_user_event(event, execution_status);
    return call.error;
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          event_function pfn_notify, void *user_data)
{
    api_call call = API_CALL;
    cl_int status = command_exec_callback_type;
    if (check_object(&call, event, OBJECT_EVENT, "event") &&
        REQUIRE(&call, pfn_notify, CL_INVALID_VALUE, "pfn_notify is NULL") &&
        REQUIRE(&call, status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
                "command_exec_callback_type is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE") &&
        !event_add_callback(event, status, pfn_notify, user_data))
        api_out_of_memory(&call);
    return call.error;
}

cl_int clRetainEvent(cl_event event)
{
    return api_retain(__func__, event, OBJECT_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return api_release(__func__, event, OBJECT_EVENT);
}

static cl_int observe_status(cl_event event)
{
    cl_int status = event_status_after_fork(event);
    if (status <= CL_COMPLETE)
        order_observe(event);
    return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, event, OBJECT_EVENT, "event"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return info_pointer(&reply, event->queue);
    case CL_EVENT_CONTEXT:
        return info_pointer(&reply, event->header.context);
    case CL_EVENT_COMMAND_TYPE:
        return info_uint(&reply, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return info_uint(&reply, observe_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&event->header));
    default:
        return info_unknown(&reply, param_name);
    }
}

static cl_int info_time(const info_reply *reply, cl_event event, event_time which)
{
    if (!REQUIRE(reply->call, event->profiled, CL_PROFILING_INFO_NOT_AVAILABLE,
                 "event is not from a queue with CL_QUEUE_PROFILING_ENABLE") ||
        !REQUIRE(reply->call, observe_status(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
                 "event is not complete"))
        return reply->call->error;
    return info_ulong(reply, event->times[which]);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, event, OBJECT_EVENT, "event"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
        return info_time(&reply, event, TIME_QUEUED);
    case CL_PROFILING_COMMAND_START:
        return info_time(&reply, event, TIME_STARTED);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
        return info_time(&reply, event, TIME_ENDED);
    default:
        return info_unknown(&reply, param_name);
    }
}
