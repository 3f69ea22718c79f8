// Queries about programs and their builds.
#include "runtime/api/info.h"
#include "runtime/api/program.h"

#include <string.h>

// A consistent copy of a target, to reply from without the lock.
static program_target hold_target(cl_program program, const program_target *target)
{
    lock_acquire(&program->state_lock);
    program_target copy = *target;
    unit_hold(copy.result);
    step_record_hold(copy.record);
    lock_release(&program->state_lock);
    return copy;
}

static void drop_target(const program_target *copy)
{
    unit_drop(copy->result);
    step_record_drop(copy->record);
}

// Replies to the queries that have an entry, as large as a pointer, for each device.
static cl_int reply_per_device(const info_reply *reply, cl_program program, cl_program_info name)
{
    cl_int error = info_reserve(reply, program->target_count * sizeof(void *));
    for (cl_uint i = 0; !error && reply->value && i < program->target_count; i++) {
        program_target target = hold_target(program, &program->targets[i]);
        byte_span image = target.result ? target.result->binary->image : (byte_span){0};
        if (name == CL_PROGRAM_DEVICES)
            ((cl_device_id *)reply->value)[i] = target.device;
        else if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)reply->value)[i] = image.size;
        else if (image.size && ((void **)reply->value)[i])
            memcpy(((void **)reply->value)[i], image.data, image.size);
        drop_target(&target);
    }
    return error;
}

static size_t count_named_kernels(const program_binary *binary)
{
    size_t count = 0;
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        count += !signature_is_block(&binary->kernels[i]);
    return count;
}

static cl_int reply_kernel_names(const info_reply *reply, const program_binary *binary)
{
    byte_buffer names = {0};
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (!signature_is_block(&binary->kernels[i]))
            bytes_printf(&names, "%s%s", names.size ? ";" : "", binary->kernels[i].name);
    cl_int error =
        names.failed ? api_out_of_memory(reply->call) : info_string(reply, bytes_text(&names));
    bytes_free(&names);
    return error;
}

static cl_int reply_about_executable(const info_reply *reply, cl_program program,
                                     cl_program_info name)
{
    unit *executable = program_hold_executable(program);
    if (!executable)
        return api_fail(reply->call, CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");
    cl_int error;
    if (name == CL_PROGRAM_NUM_KERNELS)
        error = info_size(reply, count_named_kernels(executable->binary));
    else if (name == CL_PROGRAM_KERNEL_NAMES)
        error = reply_kernel_names(reply, executable->binary);
    else
        error = info_uint(reply, name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT &&
                                     executable->binary->variables.has_constructor);
    unit_drop(executable);
    return error;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, program, OBJECT_PROGRAM, "program"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&program->header));
    case CL_PROGRAM_CONTEXT:
        return info_pointer(&reply, program->header.context);
    case CL_PROGRAM_NUM_DEVICES:
        return info_uint(&reply, program->target_count);
    case CL_PROGRAM_SOURCE:
        if (program->origin == ORIGIN_IL)
            return info_string(&reply, "");
        return info_bytes(&reply, bytes_text(&program->source), program->source.size + 1);
    case CL_PROGRAM_IL:
        return info_bytes(&reply, bytes_text(&program->il), program->il.size);
    case CL_PROGRAM_DEVICES:
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return reply_per_device(&reply, program, param_name);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return reply_about_executable(&reply, program, param_name);
    default:
        return info_unknown(&reply, param_name);
    }
}

static cl_int reply_about_build(const info_reply *reply, const program_target *target,
                                cl_program_build_info name)
{
    static const cl_program_binary_type types[BINARY_KIND_COUNT] = {
        [BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        [BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        [BINARY_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return info_uint(reply, target->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return info_string(reply, target->record ? target->record->options : "");
    case CL_PROGRAM_BUILD_LOG:
        return info_string(reply, target->record ? bytes_text(&target->record->log) : "");
    case CL_PROGRAM_BINARY_TYPE:
        return info_uint(reply, target->result ? types[target->result->binary->kind]
                                               : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return info_size(reply, target->result ? target->result->binary->variables.bytes : 0);
    default:
        return info_unknown(reply, name);
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, program, OBJECT_PROGRAM, "program"))
        return call.error;
    const program_target *target = check_program_device(&call, program, device, "device");
    if (!target)
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    program_target copy = hold_target(program, target);
    cl_int error = reply_about_build(&reply, &copy, param_name);
    drop_target(&copy);
    return error;
}
