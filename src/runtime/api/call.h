// How an entry point checks its arguments and reports what is wrong with them.
//
// Entry points are defined under their own names, and dispatch.c lists them. They only validate
// and translate; the layers below never see a bad argument. A check returns true if all is well.
// Otherwise it records an error code and tells WEFT_LOG and the context's callback which call,
// argument and rule were involved:
//
//     cl_int clExample(cl_mem buffer, size_t size)
//     {
//         api_call call = API_CALL;
//         if (!check_object(&call, buffer, OBJECT_MEMORY, "buffer") ||
//             !REQUIRE(&call, size > 0, CL_INVALID_VALUE, "size is zero"))
//             return call.error;
#pragma once

#include "runtime/core/context.h"

typedef struct api_call {
    const char *name;
    cl_context context; // of the first valid object that was checked
    cl_int error;
} api_call;

#define API_CALL {.name = __func__}

// For the few entry points in icd/exports.map.
#define API_EXPORT __attribute__((visibility("default")))

// Records and reports an error, and returns it. Hold no lock: the context's callback runs.
cl_int api_fail(api_call *call, cl_int error, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));
// The same for a build, whose log has several lines.
cl_int api_fail_with_log(api_call *call, cl_int error, const char *log) __attribute__((cold));

// For an entry point that passes its arguments to another: this thread's next error is reported
// under `name`. NULL undoes that.
void api_report_as(const char *name);

// Is `condition`; if that is false, fails the call with an error code and a message.
#define REQUIRE(call, condition, ...) ((condition) ? true : (api_fail(call, __VA_ARGS__), false))

static inline cl_int api_out_of_memory(api_call *call)
{
    return api_fail(call, CL_OUT_OF_HOST_MEMORY, "out of memory");
}

static inline bool check_allocated(api_call *call, const void *pointer)
{
    if (!pointer)
        api_out_of_memory(call);
    return pointer;
}

// Ends a call that returns a pointer: stores the call's error code and returns `result`.
static inline void *api_return(const api_call *call, void *result, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = call->error;
    return result;
}

// The slow path of check_object.
void api_fail_handle(api_call *call, const void *handle, object_type type, const char *argument)
    __attribute__((cold));

// Fails with the type's own code, such as CL_INVALID_KERNEL.
static inline bool check_object(api_call *call, const void *handle, object_type type,
                                const char *argument)
{
    if (!object_is(handle, type)) {
        api_fail_handle(call, handle, type, argument);
        return false;
    }
    if (!call->context)
        call->context = type == OBJECT_CONTEXT ? (cl_context)handle : ((object *)handle)->context;
    return true;
}

// As check_object, and fails with CL_INVALID_CONTEXT unless the object is of the call's context.
static inline bool check_object_in_context(api_call *call, const void *handle, object_type type,
                                           const char *argument)
{
    return check_object(call, handle, type, argument) &&
           REQUIRE(call, ((object *)handle)->context == call->context, CL_INVALID_CONTEXT,
                   "%s belongs to another context", argument);
}

// Fails with CL_INVALID_DEVICE unless `device` is one of the call's context.
bool check_device_in_context(api_call *call, cl_device_id device, const char *argument);

// Whole bodies of clRetain* and clRelease*: `return api_retain(__func__, kernel, OBJECT_KERNEL);`
cl_int api_retain(const char *name, void *handle, object_type type);
cl_int api_release(const char *name, void *handle, object_type type);

// Checks `function`, which is a destructor callback of any handle type, and adds it to the list.
cl_int api_add_destructor(api_call *call, destructor_list *list, destructor_function function,
                          void *user_data);
