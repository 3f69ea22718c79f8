#include "base/numbers.h"
#include "protocol/options.h"
#include "runtime/api/platform.h"
#include "runtime/api/properties.h"

static bool read_properties(api_call *call, context_options *options)
{
    enum {
        PLATFORM,
        USER_SYNC,
        PRINTF_CALLBACK,
        PRINTF_BYTES,
        ZEROED
    };
    property known[] = {
        [PLATFORM] = {CL_CONTEXT_PLATFORM, .value = (uintptr_t)platform_get()},
        [USER_SYNC] = {CL_CONTEXT_INTEROP_USER_SYNC, .value = CL_FALSE},
        [PRINTF_CALLBACK] = {CL_PRINTF_CALLBACK_ARM, .value = 0},
        [PRINTF_BYTES] = {CL_PRINTF_BUFFERSIZE_ARM, .value = LIMIT_PRINTF_BYTES},
        [ZEROED] = {CL_CONTEXT_MEMORY_INITIALIZE_KHR, .value = 0},
    };
    if (!properties_read(call, options->properties, known, COUNT_OF(known), CL_INVALID_PROPERTY,
                         &options->property_length))
        return false;
    options->on_printf = (context_printf_callback)known[PRINTF_CALLBACK].value;
    options->printf_bytes = known[PRINTF_BYTES].value;
    uint64_t zeroed = known[ZEROED].value;
    options->build_flags =
        (zeroed & CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR ? OPTION_ZERO_LOCAL : 0) |
        (zeroed & CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR ? OPTION_ZERO_PRIVATE : 0);
    return REQUIRE(call, known[PLATFORM].value == (uintptr_t)platform_get(), CL_INVALID_PLATFORM,
                   "CL_CONTEXT_PLATFORM is not this platform") &&
           REQUIRE(call, known[USER_SYNC].value <= CL_TRUE, CL_INVALID_PROPERTY,
                   "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false") &&
           REQUIRE(call,
                   zeroed <= (CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR |
                              CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR),
                   CL_INVALID_PROPERTY, "CL_CONTEXT_MEMORY_INITIALIZE_KHR has unknown bits");
}

// `user_data` may also be meant for the printf callback.
static bool check_options(api_call *call, context_options *options)
{
    return read_properties(call, options) &&
           REQUIRE(call, !options->user_data || options->on_error || options->on_printf,
                   CL_INVALID_VALUE, "user_data is given without pfn_notify");
}

static bool check_devices(api_call *call, const cl_device_id *devices, cl_uint count)
{
    if (!REQUIRE(call, devices && count > 0, CL_INVALID_VALUE, "there are no devices"))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!check_object(call, devices[i], OBJECT_DEVICE, "an entry of devices"))
            return false;
    return true;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, context_error_callback pfn_notify,
                           void *user_data, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    context_options options = {properties, .on_error = pfn_notify, .user_data = user_data};
    cl_context context = NULL;
    if (check_options(&call, &options) && check_devices(&call, devices, num_devices))
        check_allocated(&call, context = context_create(devices, num_devices, &options));
    return api_return(&call, context, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, context_error_callback pfn_notify,
                                   void *user_data, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    context_options options = {properties, .on_error = pfn_notify, .user_data = user_data};
    cl_device_id device = device_root();
    cl_context context = NULL;
    if (check_options(&call, &options) && check_device_type(&call, device_type))
        check_allocated(&call, context = context_create(&device, 1, &options));
    return api_return(&call, context, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
    return api_retain(__func__, context, OBJECT_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    return api_release(__func__, context, OBJECT_CONTEXT);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&context->header));
    case CL_CONTEXT_NUM_DEVICES:
        return info_uint(&reply, context->device_count);
    case CL_CONTEXT_DEVICES:
        return info_bytes(&reply, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return info_bytes(&reply, context->options.properties,
                          context->options.property_length * sizeof(cl_context_properties));
    default:
        return info_unknown(&reply, param_name);
    }
}

cl_int clSetContextDestructorCallback(cl_context context,
                                      void(CL_CALLBACK *pfn_notify)(cl_context, void *),
                                      void *user_data)
{
    api_call call = API_CALL;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context"))
        return call.error;
    return api_add_destructor(&call, &context->destructors, (destructor_function)pfn_notify,
                              user_data);
}
