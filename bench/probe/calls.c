// The API calls that the library stands in for.
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop

#include "probe/probe.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MAX_PROPERTIES = 32
};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cl.h's are long

// A result can be sampled safely only before its call returns, so reads and maps are made to
// block. That could wait for ever in a program with user events, whose calls are left as they are.
static atomic_bool has_user_events;

cl_event clCreateUserEvent(cl_context context, cl_int *status)
{
    has_user_events = true;
    return DRIVER(context)->clCreateUserEvent(context, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status)
{
    return DRIVER(context)->clCreateCommandQueue(context, device,
                                                 properties | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *status)
{
    cl_queue_properties all[MAX_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (size_t count = 2; properties && *properties && count < MAX_PROPERTIES; properties += 2) {
        if (properties[0] == CL_QUEUE_PROPERTIES) {
            all[1] |= properties[1];
        } else {
            all[count++] = properties[0];
            all[count++] = properties[1];
        }
    }
    return DRIVER(context)->clCreateCommandQueueWithProperties(context, device, all, status);
}

// Events that were kept longer would keep the queue and its context alive.
cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    launches_collect();
    return queue ? DRIVER(queue)->clReleaseCommandQueue(queue) : CL_INVALID_COMMAND_QUEUE;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (!kernel)
        return CL_INVALID_KERNEL;
    cl_event own = NULL;
    cl_int status = DRIVER(queue)->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                          local, wait_count, waits, &own);
    if (!status && event) {
        DRIVER(own)->clRetainEvent(own);
        *event = own;
    }
    launches_add(kernel, status, own);
    return status;
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    const size_t one = 1;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, wait_count, waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *data, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    blocking = blocking || !has_user_events;
    cl_int status = DRIVER(queue)->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, data,
                                                       wait_count, waits, event);
    if (!status && blocking)
        samples_add("read", data, size);
    return status;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                         const cl_event *waits, cl_event *event, cl_int *status)
{
    bool reads = flags & CL_MAP_READ;
    blocking = blocking || (reads && !has_user_events);
    void *data = DRIVER(queue)->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size,
                                                   wait_count, waits, event, status);
    if (data && blocking && reads)
        samples_add("map", data, size);
    return data;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
