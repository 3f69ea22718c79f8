// Commands that call a function of the host.
#include "runtime/api/memory.h"
#include "runtime/queue/order.h"

#include <string.h>

typedef void(CL_CALLBACK *native_function)(void *arguments);

typedef struct native_call {
    native_function function;
    bool has_arguments;
    _Alignas(64) char arguments[];
} native_call;

static cl_int run_native(command *self)
{
    native_call *native = self->payload;
    order_note_host_function(self);
    native->function(native->has_arguments ? native->arguments : NULL);
    return CL_SUCCESS;
}

static bool check_buffers(api_call *call, const char *args, size_t size, cl_uint count,
                          const cl_mem *buffers, const void **locations)
{
    if (!REQUIRE(call, !count == !buffers && !count == !locations, CL_INVALID_VALUE,
                 "mem_list and args_mem_loc must be NULL exactly if num_mem_objects is zero"))
        return false;
    for (cl_uint i = 0; i < count; i++) {
        size_t offset = (uintptr_t)locations[i] - (uintptr_t)args;
        if ((buffers[i] && !check_buffer(call, buffers[i], "an entry of mem_list")) ||
            !REQUIRE(call, offset < size && size - offset >= sizeof(void *), CL_INVALID_VALUE,
                     "args_mem_loc[%u] is outside args", i))
            return false;
    }
    return true;
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, native_function user_func, void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event)
{
    static const command_kind kind = {.run = run_native};
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_NATIVE_KERNEL, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) ||
        !REQUIRE(&call, user_func, CL_INVALID_VALUE, "user_func is NULL") ||
        !REQUIRE(&call, !args == !cb_args && cb_args <= PTRDIFF_MAX, CL_INVALID_VALUE,
                 "cb_args must be the size of args, or zero if that is NULL") ||
        !check_buffers(&call, args, cb_args, num_mem_objects, mem_list, args_mem_loc))
        return call.error;

    command *work = command_create(&request, &kind, sizeof(native_call) + cb_args, num_mem_objects);
    if (!check_allocated(&call, work))
        return call.error;
    native_call *native = work->payload;
    *native = (native_call){user_func, args != NULL};
    if (args)
        memcpy(native->arguments, args, cb_args);
    for (cl_uint i = 0; i < num_mem_objects; i++) {
        void *address = mem_list[i] ? mem_list[i]->data : NULL;
        size_t offset = (const char *)args_mem_loc[i] - (char *)args;
        memcpy(native->arguments + offset, &address, sizeof address);
        if (mem_list[i])
            command_hold(work, &mem_list[i]->header);
    }
    return enqueue_submit(&call, &request, work);
}
