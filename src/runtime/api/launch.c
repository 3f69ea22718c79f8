// Enqueueing kernels.
#include "runtime/queue/launch.h"
#include "base/numbers.h"
#include "protocol/capabilities.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/kernel.h"
#include "runtime/pool/thread_memory.h"

#include <inttypes.h>

bool check_arguments_alive(api_call *call, cl_kernel kernel)
{
    for (cl_uint i = 0; i < kernel->signature->argument_count; i++) {
        cl_mem memory = kernel->slots[i].memory;
        if (!REQUIRE(call,
                     !memory || (memory->life == kernel->slots[i].life &&
                                 object_references(&memory->header)),
                     CL_INVALID_KERNEL_ARGS, "argument %u (%s) of %s was released after it was set",
                     i, kernel->signature->arguments[i].name, kernel->signature->name))
            return false;
    }
    return true;
}

bool check_arguments_set(api_call *call, cl_kernel kernel)
{
    if (!kernel->unset_count)
        return check_arguments_alive(call, kernel);
    cl_uint index = 0;
    while (kernel->slots[index].is_set)
        index++;
    api_fail(call, CL_INVALID_KERNEL_ARGS, "argument %u (%s) of %s is not set", index,
             kernel->signature->arguments[index].name, kernel->signature->name);
    return false;
}

static bool check_global_range(api_call *call, const ndrange_request *request, ndrange *range)
{
    if (!REQUIRE(call, request->work_dim >= 1 && request->work_dim <= 3, CL_INVALID_WORK_DIMENSION,
                 "work_dim is %u, not 1, 2 or 3", request->work_dim))
        return false;
    *range = (ndrange){request->work_dim, {0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
    uint64_t items = 1;
    bool too_many = false, empty = false;
    for (unsigned d = 0; d < range->dimensions; d++) {
        range->offset[d] = request->offset ? request->offset[d] : 0;
        range->global[d] = request->global ? request->global[d] : 0;
        if (!REQUIRE(call, range->global[d] <= SIZE_MAX - range->offset[d],
                     CL_INVALID_GLOBAL_OFFSET,
                     "the offset and size of dimension %u do not fit in a size_t", d))
            return false;
        too_many |= __builtin_mul_overflow(items, range->global[d], &items);
        empty |= range->global[d] == 0;
    }
    return REQUIRE(call, empty || !too_many, CL_INVALID_GLOBAL_WORK_SIZE,
                   "the number of work-items does not fit in a size_t");
}

static bool check_local_size(api_call *call, const kernel_signature *signature,
                             const ndrange *range)
{
    const uint32_t *required = signature->required_local_size;
    const uint64_t *local = range->local;
    for (unsigned d = 0; d < 3; d++)
        if (!REQUIRE(call, local[d] <= LIMIT_WORK_GROUP_ITEMS, CL_INVALID_WORK_ITEM_SIZE,
                     "local_work_size[%u] is above %d", d, LIMIT_WORK_GROUP_ITEMS) ||
            !REQUIRE(call, !required[0] || local[d] == required[d], CL_INVALID_WORK_GROUP_SIZE,
                     "kernel %s requires a local size of %ux%ux%u", signature->name, required[0],
                     required[1], required[2]) ||
            !REQUIRE(call, d < range->dimensions || local[d] == 1, CL_INVALID_WORK_GROUP_SIZE,
                     "the required local size has more dimensions than work_dim"))
            return false;
    uint64_t items = ndrange_volume(local);
    uint32_t sub_groups = signature->required_sub_group_count;
    return REQUIRE(call, items >= 1 && items <= LIMIT_WORK_GROUP_ITEMS, CL_INVALID_WORK_GROUP_SIZE,
                   "a work-group has %" PRIu64 " items, not 1 to %d", items,
                   LIMIT_WORK_GROUP_ITEMS) &&
           REQUIRE(call, !sub_groups || divide_up(items, signature->sub_group_size) == sub_groups,
                   CL_INVALID_WORK_GROUP_SIZE, "kernel %s requires %u sub-groups of %u items",
                   signature->name, sub_groups, signature->sub_group_size) &&
           REQUIRE(call, !(signature->flags & KERNEL_UNIFORM_GROUPS) || ndrange_is_uniform(range),
                   CL_INVALID_WORK_GROUP_SIZE,
                   "the local size does not divide the global size, as kernel %s requires",
                   signature->name);
}

static bool check_resources(api_call *call, cl_kernel kernel, const kernel_signature *signature,
                            const ndrange *range)
{
    // At a barrier, the variables of all of a group's items exist at once.
    uint64_t live_items =
        signature->flags & KERNEL_USES_BARRIERS ? ndrange_volume(range->local) : 1;
    uint64_t local_bytes = signature->local_bytes + kernel->local_bytes;
    return REQUIRE(call, local_bytes <= LIMIT_LOCAL_BYTES, CL_OUT_OF_RESOURCES,
                   "kernel %s needs %" PRIu64 " bytes of local memory, and the device has %d",
                   signature->name, local_bytes, LIMIT_LOCAL_BYTES) &&
           REQUIRE(call, signature->private_bytes <= thread_memory_budget() / live_items,
                   CL_OUT_OF_RESOURCES,
                   "kernel %s needs %" PRIu64
                   " bytes of private memory for each item, which is more than the machine has",
                   signature->name, signature->private_bytes);
}

const kernel_target *check_launch(api_call *call, cl_command_queue queue, cl_kernel kernel,
                                  const ndrange_request *request, ndrange *range)
{
    if (!check_object_in_context(call, kernel, OBJECT_KERNEL, "kernel"))
        return NULL;
    const kernel_target *target = kernel_find_target(kernel, queue->device);
    if (!REQUIRE(call, target, CL_INVALID_PROGRAM_EXECUTABLE,
                 "the program was not built for the queue's device") ||
        !check_global_range(call, request, range))
        return NULL;
    // Programs derive the local size from the global one, so for no items it may be zero too.
    if (!ndrange_volume(range->global))
        return target;

    const kernel_signature *signature = target->variants->signature;
    if (request->local)
        for (unsigned d = 0; d < range->dimensions; d++)
            range->local[d] = request->local[d];
    else
        ndrange_choose_local_size(range, signature, queue->device->workers.size);
    return check_local_size(call, signature, range) &&
                   check_resources(call, kernel, signature, range)
               ? target
               : NULL;
}

static cl_int enqueue_kernel(api_call *call, const command_request *request, cl_kernel kernel,
                             const ndrange_request *sizes)
{
    if (!check_request(call, request))
        return call->error;
    ndrange range;
    const kernel_target *target = check_launch(call, request->queue, kernel, sizes, &range);
    if (!target || !check_arguments_set(call, kernel))
        return call->error;
    return enqueue_submit(call, request, launch_create(request, kernel, target, &range));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_NDRANGE_KERNEL, num_events_in_wait_list, event_wait_list, event,
        false};
    ndrange_request sizes = {work_dim, global_work_offset, global_work_size, local_work_size};
    return enqueue_kernel(&call, &request, kernel, &sizes);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                     cl_event *event)
{
    static const size_t one = 1;
    api_call call = API_CALL;
    command_request request = {command_queue,   CL_COMMAND_TASK, num_events_in_wait_list,
                               event_wait_list, event,           false};
    return enqueue_kernel(&call, &request, kernel, &(ndrange_request){1, NULL, &one, &one});
}

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                         const size_t *global_work_offset,
                                         const size_t *global_work_size,
                                         size_t *suggested_local_work_size)
{
    api_call call = API_CALL;
    ndrange_request sizes = {work_dim, global_work_offset, global_work_size, NULL};
    ndrange range;
    if (!check_queue(&call, queue) || !check_launch(&call, queue, kernel, &sizes, &range) ||
        !check_arguments_set(&call, kernel) ||
        !REQUIRE(&call, ndrange_volume(range.global), CL_INVALID_GLOBAL_WORK_SIZE,
                 "global_work_size is NULL or has a zero") ||
        !REQUIRE(&call, suggested_local_work_size, CL_INVALID_VALUE,
                 "suggested_local_work_size is NULL"))
        return call.error;
    for (cl_uint d = 0; d < work_dim; d++)
        suggested_local_work_size[d] = range.local[d];
    return CL_SUCCESS;
}
