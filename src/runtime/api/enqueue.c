#include "runtime/api/enqueue.h"

#include "runtime/queue/graph.h"
#include "runtime/queue/wait.h"

bool check_queue(api_call *call, cl_command_queue queue)
{
    return check_object(call, queue, OBJECT_QUEUE, "command_queue") &&
           REQUIRE(call, !(queue->flags & CL_QUEUE_ON_DEVICE), CL_INVALID_COMMAND_QUEUE,
                   "command_queue is on the device, where only kernels can use it") &&
           REQUIRE(call, queue_survived_fork(queue), CL_OUT_OF_RESOURCES,
                   "command_queue had unfinished commands when this process was forked");
}

bool check_request(api_call *call, const command_request *request)
{
    if (!check_queue(call, request->queue) ||
        !REQUIRE(call, !request->wait_list == !request->wait_count, CL_INVALID_EVENT_WAIT_LIST,
                 "event_wait_list must be NULL exactly if num_events_in_wait_list is zero"))
        return false;
    for (cl_uint i = 0; i < request->wait_count; i++) {
        cl_event event = request->wait_list[i];
        if (!REQUIRE(call, object_is(event, OBJECT_EVENT), CL_INVALID_EVENT_WAIT_LIST,
                     "event_wait_list[%u] is not an event", i) ||
            !REQUIRE(call, event->header.context == call->context, CL_INVALID_CONTEXT,
                     "event_wait_list[%u] belongs to another context", i))
            return false;
    }
    return true;
}

static void submit_and_wait(api_call *call, const command_request *request, command *work)
{
    object_hold(&work->event.header);
    graph_submit(work, request);
    cl_int status = wait_for_event(&work->event);
    cl_int failure = queue_take_failure(request->queue, UINT64_MAX);
    if (status < 0)
        api_fail(call, status, "the command, or one that it waited for, failed");
    else if (failure)
        api_fail(call, failure, "an earlier command of command_queue failed");
    // A call that fails gives out no event.
    if (call->error)
        object_release(&work->event.header);
    object_drop(&work->event.header);
}

cl_int enqueue_submit(api_call *call, const command_request *request, command *work)
{
    if (!check_allocated(call, work))
        return call->error;
    if (request->blocking)
        submit_and_wait(call, request, work);
    else if (!request->queue->only_records)
        graph_submit(work, request);
    // Only now, since programs pass one variable as both the wait list and the event.
    if (request->event && call->error == CL_SUCCESS)
        *request->event = &work->event;
    return call->error;
}
