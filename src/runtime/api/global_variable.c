// Reads and writes of a program's variables by name, which DPC++ uses for SYCL's device_global.
// Only a SPIR-V module can give a variable such a name.
#include "runtime/api/enqueue.h"
#include "runtime/api/entry_point.h"
#include "runtime/core/program.h"

#include <string.h>

enum {
    COMMAND_READ_VARIABLE = 0x418E,
    COMMAND_WRITE_VARIABLE = 0x418F,
};

typedef struct variable_transfer {
    unit *executable; // held, and with it the variable
    void *to;
    const void *from;
    size_t bytes;
} variable_transfer;

static cl_int run(command *self)
{
    const variable_transfer *work = self->payload;
    memmove(work->to, work->from, work->bytes);
    return CL_SUCCESS;
}

static void dispose(command *self)
{
    unit_drop(((variable_transfer *)self->payload)->executable);
}

static const command_kind transfer_kind = {.run = run, .dispose = dispose};

// Returns it held, or fails the call.
static unit *hold_executable(api_call *call, cl_program program, cl_command_queue queue)
{
    if (!check_object(call, program, OBJECT_PROGRAM, "program") ||
        !REQUIRE(call, program->header.context == queue->header.context, CL_INVALID_CONTEXT,
                 "program and command_queue have different contexts"))
        return NULL;
    lock_acquire(&program->state_lock);
    const program_target *target = program_find_target(program, queue->device);
    unit *executable = target ? unit_hold(program_target_executable(target)) : NULL;
    lock_release(&program->state_lock);
    REQUIRE(call, executable, CL_INVALID_PROGRAM_EXECUTABLE,
            "program is not built for the device of command_queue");
    return executable;
}

// Returns NULL, and fails the call, unless the variable has these bytes.
static char *find_bytes(api_call *call, unit *executable, cl_device_id device, const char *name,
                        size_t offset, size_t size)
{
    variable_place place;
    if (!REQUIRE(call, variables_find(&executable->binary->variables, name, &place),
                 CL_INVALID_ARG_VALUE, "program has no variable named '%s'", name) ||
        !REQUIRE(call, offset <= place.bytes && size <= place.bytes - offset, CL_INVALID_VALUE,
                 "offset and size reach beyond the variable"))
        return NULL;
    variable_copy *copy = unit_variables(executable, device);
    return check_allocated(call, copy) ? (char *)copy->memory.data + place.offset + offset : NULL;
}

static cl_int enqueue_transfer(api_call *call, const command_request *request, cl_program program,
                               const char *name, size_t size, size_t offset, void *ptr)
{
    if (!check_request(call, request) ||
        !REQUIRE(call, name && ptr, CL_INVALID_VALUE, "name or ptr is NULL"))
        return call->error;
    unit *executable = hold_executable(call, program, request->queue);
    char *bytes = executable
                      ? find_bytes(call, executable, request->queue->device, name, offset, size)
                      : NULL;
    command *self =
        bytes ? command_create(request, &transfer_kind, sizeof(variable_transfer), 0) : NULL;
    bool writes = request->type == COMMAND_WRITE_VARIABLE;
    if (self)
        *(variable_transfer *)self->payload =
            (variable_transfer){executable, writes ? bytes : ptr, writes ? ptr : bytes, size};
    else
        unit_drop(executable);
    return bytes ? enqueue_submit(call, request, self) : call->error;
}

static cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue command_queue, cl_program program,
                                               const char *name, cl_bool blocking_read, size_t size,
                                               size_t offset, void *ptr,
                                               cl_uint num_events_in_wait_list,
                                               const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, COMMAND_READ_VARIABLE, num_events_in_wait_list, event_wait_list,
        event,         blocking_read};
    return enqueue_transfer(&call, &request, program, name, size, offset, ptr);
}

static cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue command_queue, cl_program program,
                                                const char *name, cl_bool blocking_write,
                                                size_t size, size_t offset, const void *ptr,
                                                cl_uint num_events_in_wait_list,
                                                const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, COMMAND_WRITE_VARIABLE, num_events_in_wait_list, event_wait_list,
        event,         blocking_write};
    return enqueue_transfer(&call, &request, program, name, size, offset, (void *)ptr);
}

const entry_point global_variable_entry_points[] = {
    {"clEnqueueReadGlobalVariableINTEL", (void *)clEnqueueReadGlobalVariableINTEL},
    {"clEnqueueWriteGlobalVariableINTEL", (void *)clEnqueueWriteGlobalVariableINTEL},
    {NULL, NULL},
};
