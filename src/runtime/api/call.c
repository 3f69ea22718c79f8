#include "runtime/api/call.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#define NAME(error) {error, #error}

static const struct {
    cl_int error;
    const char *name;
} error_names[] = {
    NAME(CL_DEVICE_NOT_FOUND),
    NAME(CL_DEVICE_NOT_AVAILABLE),
    NAME(CL_COMPILER_NOT_AVAILABLE),
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAME(CL_OUT_OF_RESOURCES),
    NAME(CL_OUT_OF_HOST_MEMORY),
    NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAME(CL_MEM_COPY_OVERLAP),
    NAME(CL_IMAGE_FORMAT_MISMATCH),
    NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAME(CL_BUILD_PROGRAM_FAILURE),
    NAME(CL_MAP_FAILURE),
    NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAME(CL_COMPILE_PROGRAM_FAILURE),
    NAME(CL_LINKER_NOT_AVAILABLE),
    NAME(CL_LINK_PROGRAM_FAILURE),
    NAME(CL_DEVICE_PARTITION_FAILED),
    NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAME(CL_INVALID_VALUE),
    NAME(CL_INVALID_DEVICE_TYPE),
    NAME(CL_INVALID_PLATFORM),
    NAME(CL_INVALID_DEVICE),
    NAME(CL_INVALID_CONTEXT),
    NAME(CL_INVALID_QUEUE_PROPERTIES),
    NAME(CL_INVALID_COMMAND_QUEUE),
    NAME(CL_INVALID_HOST_PTR),
    NAME(CL_INVALID_MEM_OBJECT),
    NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAME(CL_INVALID_IMAGE_SIZE),
    NAME(CL_INVALID_SAMPLER),
    NAME(CL_INVALID_BINARY),
    NAME(CL_INVALID_BUILD_OPTIONS),
    NAME(CL_INVALID_PROGRAM),
    NAME(CL_INVALID_PROGRAM_EXECUTABLE),
    NAME(CL_INVALID_KERNEL_NAME),
    NAME(CL_INVALID_KERNEL_DEFINITION),
    NAME(CL_INVALID_KERNEL),
    NAME(CL_INVALID_ARG_INDEX),
    NAME(CL_INVALID_ARG_VALUE),
    NAME(CL_INVALID_ARG_SIZE),
    NAME(CL_INVALID_KERNEL_ARGS),
    NAME(CL_INVALID_WORK_DIMENSION),
    NAME(CL_INVALID_WORK_GROUP_SIZE),
    NAME(CL_INVALID_WORK_ITEM_SIZE),
    NAME(CL_INVALID_GLOBAL_OFFSET),
    NAME(CL_INVALID_EVENT_WAIT_LIST),
    NAME(CL_INVALID_EVENT),
    NAME(CL_INVALID_OPERATION),
    NAME(CL_INVALID_GL_OBJECT),
    NAME(CL_INVALID_BUFFER_SIZE),
    NAME(CL_INVALID_MIP_LEVEL),
    NAME(CL_INVALID_GLOBAL_WORK_SIZE),
    NAME(CL_INVALID_PROPERTY),
    NAME(CL_INVALID_IMAGE_DESCRIPTOR),
    NAME(CL_INVALID_COMPILER_OPTIONS),
    NAME(CL_INVALID_LINKER_OPTIONS),
    NAME(CL_INVALID_DEVICE_PARTITION_COUNT),
    NAME(CL_INVALID_PIPE_SIZE),
    NAME(CL_INVALID_DEVICE_QUEUE),
    NAME(CL_INVALID_SPEC_ID),
    NAME(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
    NAME(CL_INVALID_COMMAND_BUFFER_KHR),
    NAME(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR),
    NAME(CL_INVALID_MUTABLE_COMMAND_KHR),
    NAME(CL_INVALID_SEMAPHORE_KHR),
};

static const struct {
    const char *name, *parameter;
    cl_int error;
} types[] = {
    // counted from the platform
    {"a platform", "platform", CL_INVALID_PLATFORM},
    [OBJECT_DEVICE - OBJECT_PLATFORM] = {"a device", "device", CL_INVALID_DEVICE},
    [OBJECT_CONTEXT - OBJECT_PLATFORM] = {"a context", "context", CL_INVALID_CONTEXT},
    [OBJECT_QUEUE - OBJECT_PLATFORM] = {"a command queue", "command_queue",
                                        CL_INVALID_COMMAND_QUEUE},
    [OBJECT_MEMORY - OBJECT_PLATFORM] = {"a memory object", "memobj", CL_INVALID_MEM_OBJECT},
    [OBJECT_SAMPLER - OBJECT_PLATFORM] = {"a sampler", "sampler", CL_INVALID_SAMPLER},
    [OBJECT_PROGRAM - OBJECT_PLATFORM] = {"a program", "program", CL_INVALID_PROGRAM},
    [OBJECT_KERNEL - OBJECT_PLATFORM] = {"a kernel", "kernel", CL_INVALID_KERNEL},
    [OBJECT_EVENT - OBJECT_PLATFORM] = {"an event", "event", CL_INVALID_EVENT},
    [OBJECT_COMMAND_BUFFER - OBJECT_PLATFORM] = {"a command buffer", "command_buffer",
                                                 CL_INVALID_COMMAND_BUFFER_KHR},
    [OBJECT_MUTABLE_COMMAND - OBJECT_PLATFORM] = {"a command", "command",
                                                  CL_INVALID_MUTABLE_COMMAND_KHR},
    [OBJECT_SEMAPHORE - OBJECT_PLATFORM] = {"a semaphore", "sema_object", CL_INVALID_SEMAPHORE_KHR},
};

static _Thread_local const char *outer_call;

static const char *error_name(cl_int error)
{
    for (size_t i = 0; i < COUNT_OF(error_names); i++)
        if (error_names[i].error == error)
            return error_names[i].name;
    return "an unknown error";
}

void api_report_as(const char *name)
{
    outer_call = name;
}

enum {
    LONGEST_RULE = 1024
};

static cl_int fail(api_call *call, cl_int error, const char *rule, text_layout layout)
{
    const char *name = outer_call ? outer_call : call->name;
    outer_call = NULL; // the context's callback may make calls of its own
    byte_span shown = text_prefix(span_of_string(rule), LONGEST_RULE - 1);
    char message[2 * LONGEST_RULE];
    snprintf(message, sizeof message, "%s: %.*s (%s)", name, (int)shown.size, shown.data,
             error_name(error));
    context_tell(call->context, message, layout);
    return call->error = error;
}

cl_int api_fail(api_call *call, cl_int error, const char *format, ...)
{
    char rule[LONGEST_RULE];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(rule, sizeof rule, format, arguments);
    va_end(arguments);
    return fail(call, error, rule, TEXT_ONE_LINE);
}

cl_int api_fail_with_log(api_call *call, cl_int error, const char *log)
{
    return fail(call, error, log, TEXT_LINES);
}

void api_fail_handle(api_call *call, const void *handle, object_type type, const char *argument)
{
    const char *found = handle ? "an unknown handle" : "NULL";
    for (unsigned i = 0; i < COUNT_OF(types); i++) {
        if (!object_is(handle, OBJECT_PLATFORM + i))
            continue;
        found = types[i].name;
        check_object(call, handle, OBJECT_PLATFORM + i, argument); // finds whom to tell
    }
    api_fail(call, types[type - OBJECT_PLATFORM].error, "%s is %s, not %s", argument, found,
             types[type - OBJECT_PLATFORM].name);
}

bool check_device_in_context(api_call *call, cl_device_id device, const char *argument)
{
    return REQUIRE(call, context_has_device(call->context, device), CL_INVALID_DEVICE,
                   "%s is not a device of the context", argument);
}

cl_int api_retain(const char *name, void *handle, object_type type)
{
    api_call call = {.name = name};
    if (check_object(&call, handle, type, types[type - OBJECT_PLATFORM].parameter))
        object_retain(handle);
    return call.error;
}

cl_int api_release(const char *name, void *handle, object_type type)
{
    api_call call = {.name = name};
    const char *parameter = types[type - OBJECT_PLATFORM].parameter;
    if (check_object(&call, handle, type, parameter) && !object_release(handle))
        api_fail(&call, types[type - OBJECT_PLATFORM].error, "%s was already released", parameter);
    return call.error;
}

cl_int api_add_destructor(api_call *call, destructor_list *list, destructor_function function,
                          void *user_data)
{
    if (!function)
        return api_fail(call, CL_INVALID_VALUE, "pfn_notify is NULL");
    if (!destructors_add(list, function, user_data))
        return api_out_of_memory(call);
    return CL_SUCCESS;
}
