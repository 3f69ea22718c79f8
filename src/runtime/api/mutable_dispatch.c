// Recording launches, and changing them afterwards (cl_khr_command_buffer_mutable_dispatch).
#include "base/numbers.h"
#include "runtime/api/command_recording.h"
#include "runtime/api/entry_point.h"
#include "runtime/api/info.h"
#include "runtime/api/kernel.h"
#include "runtime/api/properties.h"
#include "runtime/queue/launch.h"

#include <string.h>

static void take_sizes(dispatch *source, const ndrange_request *given)
{
    for (cl_uint d = 0; d < source->dimensions; d++) {
        source->offset[d] = given->offset ? given->offset[d] : source->offset[d];
        source->global[d] = given->global ? given->global[d] : source->global[d];
        source->local[d] = given->local ? given->local[d] : source->local[d];
    }
}

// Takes the kernel of `source`, even if it fails the call and returns NULL.
static buffer_step *make_step(api_call *call, cl_command_buffer_khr buffer, const dispatch *source,
                              bool has_local_size)
{
    ndrange_request sizes = {source->dimensions, source->offset, source->global,
                             has_local_size ? source->local : NULL};
    ndrange range;
    const kernel_target *target =
        check_launch(call, buffer->queue, source->arguments, &sizes, &range);
    command_request request = {.queue = buffer->recorder, .type = CL_COMMAND_NDRANGE_KERNEL};
    buffer_step *step = step_create(
        target ? launch_create(&request, source->arguments, target, &range) : NULL, source);
    if (target)
        check_allocated(call, step);
    return step;
}

// Fills the handle's fields and properties.
static bool check_properties(api_call *call, const cl_properties *properties, bool has_local_size,
                             cl_mutable_command_khr handle)
{
    enum {
        FIELDS,
        ASSERTS
    };
    property known[] = {
        [FIELDS] = {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, COMMAND_BUFFER_MUTABLE_FIELDS, false},
        [ASSERTS] = {CL_MUTABLE_DISPATCH_ASSERTS_KHR, 0, false},
    };
    if (!properties_read(call, properties, known, COUNT_OF(known), CL_INVALID_VALUE,
                         &handle->property_length) ||
        !REQUIRE(call,
                 !(known[FIELDS].value & ~COMMAND_BUFFER_MUTABLE_FIELDS) &&
                     known[ASSERTS].value <=
                         CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR,
                 CL_INVALID_VALUE, "a property has unknown bits"))
        return false;
    handle->fields = known[FIELDS].value;
    if (properties)
        memcpy(handle->properties, properties, handle->property_length * sizeof *properties);
    return REQUIRE(call, has_local_size || !(known[ASSERTS].value | handle->buffer->asserts),
                   CL_INVALID_VALUE, "local_work_size is NULL, but the groups are to be counted");
}

static bool record_launch(record_request *request, cl_mutable_command_khr handle, bool is_mutable,
                          const ndrange_request *sizes)
{
    api_call *call = &request->call;
    ndrange range;
    bool may_wait = is_mutable && request->buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR &&
                    handle->fields & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
    if (!check_launch(call, request->buffer->queue, handle->kernel, sizes, &range) ||
        !(may_wait ? check_arguments_alive : check_arguments_set)(call, handle->kernel))
        return false;
    dispatch source = {.arguments = kernel_clone(handle->kernel), .dimensions = sizes->work_dim};
    if (!check_allocated(call, source.arguments))
        return false;
    take_sizes(&source, sizes);
    buffer_step *step = make_step(call, request->buffer, &source, sizes->local);
    return step && record_step(request, step, &handle->index);
}

static cl_int launch(LEADING, cl_kernel kernel, cl_uint work_dim, const size_t *offset,
                     const size_t *global, const size_t *local, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandNDRangeKernelKHR");
    api_call *call = &request.call;
    if (!check_record(&request) || !check_object_in_context(call, kernel, OBJECT_KERNEL, "kernel"))
        return call->error;
    cl_mutable_command_khr handle = mutable_command_create(buffer, kernel);
    if (!check_allocated(call, handle))
        return call->error;
    ndrange_request sizes = {work_dim, offset, global, local};
    if (check_properties(call, properties, local, handle) &&
        record_launch(&request, handle, mutable_handle, &sizes) && mutable_handle) {
        command_buffer_keep_handle(buffer, handle);
        *mutable_handle = handle;
    } else {
        object_release(&handle->header);
    }
    return call->error;
}

static bool check_config(api_call *call, cl_command_buffer_khr buffer,
                         const weft_dispatch_config *config)
{
    cl_mutable_dispatch_fields_khr changed =
        (config->global_work_offset ? CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR : 0) |
        (config->global_work_size ? CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR : 0) |
        (config->local_work_size ? CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR : 0) |
        (config->num_args || config->num_svm_args ? CL_MUTABLE_DISPATCH_ARGUMENTS_KHR : 0) |
        (config->num_exec_infos ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
    return check_object(call, config->command, OBJECT_MUTABLE_COMMAND, "a config's command") &&
           REQUIRE(call, config->command->buffer == buffer, CL_INVALID_MUTABLE_COMMAND_KHR,
                   "a config's command is of another command buffer") &&
           REQUIRE(call,
                   !config->work_dim ||
                       config->work_dim == mutable_command_sizes(config->command).dimensions,
                   CL_INVALID_OPERATION, "work_dim cannot change") &&
           REQUIRE(call, !(changed & ~config->command->fields), CL_INVALID_OPERATION,
                   "a config changes a field that was not recorded as updatable") &&
           REQUIRE(call,
                   !config->arg_list == !config->num_args &&
                       !config->arg_svm_list == !config->num_svm_args &&
                       !config->exec_info_list == !config->num_exec_infos,
                   CL_INVALID_VALUE, "a config's list must be NULL exactly if its length is zero");
}

static bool set_arguments(api_call *call, cl_kernel kernel, const weft_dispatch_config *config)
{
    for (cl_uint i = 0; i < config->num_args && !call->error; i++) {
        const cl_mutable_dispatch_arg_khr *each = &config->arg_list[i];
        set_kernel_argument(call, kernel, each->arg_index, each->arg_size, each->arg_value);
    }
    for (cl_uint i = 0; i < config->num_svm_args && !call->error; i++) {
        const cl_mutable_dispatch_arg_khr *each = &config->arg_svm_list[i];
        set_kernel_pointer(call, kernel, each->arg_index, each->arg_value);
    }
    for (cl_uint i = 0; i < config->num_exec_infos && !call->error; i++) {
        const cl_mutable_dispatch_exec_info_khr *each = &config->exec_info_list[i];
        set_kernel_exec_info(call, each->param_name, each->param_value_size, each->param_value);
    }
    return !call->error;
}

static bool is_uniform(const dispatch *source)
{
    for (cl_uint d = 0; d < source->dimensions; d++)
        if (source->local[d] && source->global[d] % source->local[d])
            return false;
    return true;
}

static void apply_config(api_call *call, recording *steps, const weft_dispatch_config *config)
{
    const dispatch *old = &steps->steps[config->command->index]->source;
    dispatch source = *old;
    take_sizes(&source, &(ndrange_request){0, config->global_work_offset, config->global_work_size,
                                           config->local_work_size});
    if (!REQUIRE(call, is_uniform(&source) == is_uniform(old), CL_INVALID_OPERATION,
                 "an update cannot change whether the local size divides the global size"))
        return;
    source.arguments = kernel_clone(old->arguments);
    if (!check_allocated(call, source.arguments))
        return;
    if (!set_arguments(call, source.arguments, config)) {
        object_release(&source.arguments->header);
        return;
    }
    bool has_local_size = config->local_work_size || source.local[0];
    buffer_step *step = make_step(call, config->command->buffer, &source, has_local_size);
    if (step)
        recording_replace(steps, config->command->index, step);
}

static cl_int update(cl_command_buffer_khr buffer, cl_uint count, const cl_uint *types,
                     const void **configs)
{
    api_call call = {.name = "clUpdateMutableCommandsKHR"};
    if (!check_object(&call, buffer, OBJECT_COMMAND_BUFFER, "command_buffer") ||
        !REQUIRE(&call,
                 atomic_load(&buffer->finalised) && buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR,
                 CL_INVALID_OPERATION, "command_buffer must be mutable and finalised") ||
        !REQUIRE(&call, !types == !count && !configs == !count, CL_INVALID_VALUE,
                 "config_types and configs must be NULL exactly if num_configs is zero"))
        return call.error;
    for (cl_uint i = 0; i < count; i++)
        if (!REQUIRE(&call, types[i] == WEFT_DISPATCH_CONFIG_TYPE && configs[i], CL_INVALID_VALUE,
                     "configs[%u] is NULL or of an unknown type", i) ||
            !check_config(&call, buffer, configs[i]))
            return call.error;

    for (bool done = false; !done;) {
        recording *original = command_buffer_hold_recording(buffer);
        recording *updated = recording_copy(original);
        check_allocated(&call, updated);
        for (cl_uint i = 0; i < count && !call.error; i++)
            apply_config(&call, updated, configs[i]);
        done = call.error || command_buffer_swap(buffer, original, updated);
        recording_drop(original);
        recording_drop(updated);
    }
    return call.error;
}

static cl_int get_info(cl_mutable_command_khr handle, cl_mutable_command_info_khr param_name,
                       size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    api_call call = {.name = "clGetMutableCommandInfoKHR"};
    if (!check_object(&call, handle, OBJECT_MUTABLE_COMMAND, "command"))
        return call.error;
    dispatch sizes = mutable_command_sizes(handle);
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
        return info_pointer(&reply, handle->buffer->queue);
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
        return info_pointer(&reply, handle->buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
        return info_uint(&reply, CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
        return info_bytes(&reply, handle->properties,
                          handle->property_length * sizeof(cl_properties));
    case CL_MUTABLE_DISPATCH_KERNEL_KHR:
        return info_pointer(&reply, handle->kernel);
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR:
        return info_uint(&reply, sizes.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR:
        return info_bytes(&reply, sizes.offset, sizes.dimensions * sizeof(size_t));
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:
        return info_bytes(&reply, sizes.global, sizes.dimensions * sizeof(size_t));
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
        return info_bytes(&reply, sizes.local, sizes.dimensions * sizeof(size_t));
    default:
        return info_unknown(&reply, param_name);
    }
}

const entry_point mutable_dispatch_entry_points[] = {
    {"clCommandNDRangeKernelKHR", (void *)launch},
    {"clUpdateMutableCommandsKHR", (void *)update},
    {"clGetMutableCommandInfoKHR", (void *)get_info},
    {NULL, NULL},
};
