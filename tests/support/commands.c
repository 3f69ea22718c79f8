#include "support/commands.h"

#include <time.h>
#include <unistd.h>

typedef struct call {
    void (*function)(void *);
    void *data;
} call;

static void CL_CALLBACK make_call(void *arguments)
{
    const call *wanted = arguments;
    wanted->function(wanted->data);
}

cl_event enqueue_call(cl_command_queue queue, void (*function)(void *), void *data, cl_event after)
{
    cl_event event;
    call wanted = {function, data};
    assert_cl(clEnqueueNativeKernel(queue, make_call, &wanted, sizeof wanted, 0, NULL, NULL,
                                    after != NULL, after ? &after : NULL, &event));
    return event;
}

cl_event enqueue_marker(cl_command_queue queue, cl_event after)
{
    cl_event event;
    assert_cl(clEnqueueMarkerWithWaitList(queue, after != NULL, after ? &after : NULL, &event));
    return event;
}

void count_up(void *counter)
{
    atomic_fetch_add((atomic_int *)counter, 1);
}

void await_flag(void *flag)
{
    while (atomic_load((atomic_int *)flag) == 0)
        usleep(100);
}

cl_int poll_event(cl_event event)
{
    while (fixture_status(event) > CL_COMPLETE)
        usleep(100);
    return fixture_status(event);
}

void finish_event(cl_event event)
{
    assert_cl(clWaitForEvents(1, &event));
    assert_cl(clReleaseEvent(event));
}

void release_events(size_t count, const cl_event *events)
{
    for (size_t i = 0; i < count; i++)
        assert_cl(clReleaseEvent(events[i]));
}

double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec + used.tv_nsec * 1e-9;
}
