// Making programs. program_build.c builds them, and program_info.c answers queries.
#include "runtime/api/program.h"

#include "runtime/build/il.h"

#include <string.h>

bool check_device_list(api_call *call, device_choice list)
{
    if (!REQUIRE(call, !list.devices == !list.count, CL_INVALID_VALUE,
                 "device_list must be NULL exactly if num_devices is zero"))
        return false;
    for (cl_uint i = 0; i < list.count; i++)
        if (!check_device_in_context(call, list.devices[i], "an entry of device_list"))
            return false;
    return true;
}

static bool check_required_device_list(api_call *call, device_choice list)
{
    return check_device_list(call, list) &&
           REQUIRE(call, list.count, CL_INVALID_VALUE, "device_list is empty");
}

program_target *check_program_device(api_call *call, cl_program program, cl_device_id device,
                                     const char *argument)
{
    program_target *target = program_find_target(program, device);
    if (!target)
        api_fail(call, CL_INVALID_DEVICE, "%s is not one of the program's devices", argument);
    return target;
}

// Ends a call that made `program`, which is released if the call has failed since.
static cl_program return_program(const api_call *call, cl_program program, cl_int *errcode_ret)
{
    if (program && call->error) {
        object_release(&program->header);
        program = NULL;
    }
    return api_return(call, program, errcode_ret);
}

static bool check_strings(api_call *call, cl_uint count, const char **strings)
{
    if (!REQUIRE(call, count && strings, CL_INVALID_VALUE, "strings is NULL or count is zero"))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!REQUIRE(call, strings[i], CL_INVALID_VALUE, "strings[%u] is NULL", i))
            return false;
    return true;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !check_strings(&call, count, strings))
        return api_return(&call, NULL, errcode_ret);
    cl_program program = program_create(context, ORIGIN_SOURCE, (device_choice){0});
    if (!check_allocated(&call, program))
        return api_return(&call, NULL, errcode_ret);

    for (cl_uint i = 0; i < count; i++) {
        size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        // Many programs count the terminator, which must not land in the middle of the text.
        while (length && strings[i][length - 1] == '\0')
            length--;
        bytes_append(&program->source, strings[i], length);
    }
    if (program->source.failed)
        api_out_of_memory(&call);
    return return_program(&call, program, errcode_ret);
}

static cl_int load_binary(cl_program program, cl_uint index, byte_span image)
{
    if (!image.data || !image.size)
        return CL_INVALID_VALUE;
    unit *previous = index ? program->targets[index - 1].result : NULL;
    if (previous && span_equals(previous->binary->image, image)) {
        program->targets[index].result = unit_hold(previous);
        return CL_SUCCESS;
    }
    program_binary *binary;
    build_status status = binary_parse(image, &binary);
    if (status != BUILD_OK)
        return status == BUILD_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_BINARY;
    program->targets[index].result =
        unit_create(binary, program->header.context->options.build_flags);
    return program->targets[index].result ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static const char *describe_load_error(cl_int error)
{
    if (error == CL_INVALID_VALUE)
        return "is NULL or empty";
    return error == CL_INVALID_BINARY ? "is damaged, or is not a binary that this driver can read"
                                      : "does not fit in memory";
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    api_call call = API_CALL;
    device_choice list = {device_list, num_devices};
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !check_required_device_list(&call, list) ||
        !REQUIRE(&call, lengths && binaries, CL_INVALID_VALUE, "lengths or binaries is NULL"))
        return api_return(&call, NULL, errcode_ret);
    cl_program program = program_create(context, ORIGIN_BINARY, list);
    if (!check_allocated(&call, program))
        return api_return(&call, NULL, errcode_ret);

    for (cl_uint i = 0; i < num_devices; i++) {
        cl_int error = load_binary(program, i, (byte_span){(const char *)binaries[i], lengths[i]});
        if (binary_status)
            binary_status[i] = error;
        if (error && !call.error)
            api_fail(&call, error, "binaries[%u] %s", i, describe_load_error(error));
    }
    return return_program(&call, program, errcode_ret);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    if (check_object(&call, context, OBJECT_CONTEXT, "context") &&
        check_required_device_list(&call, (device_choice){device_list, num_devices}))
        api_fail(&call, CL_INVALID_VALUE, "%s",
                 kernel_names ? "the device has no built-in kernels" : "kernel_names is NULL");
    return api_return(&call, NULL, errcode_ret);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    api_call call = API_CALL;
    byte_span module = {il, length};
    const char *fault = il ? il_find_fault(module) : "is NULL";
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !REQUIRE(&call, !fault, CL_INVALID_VALUE, "il %s", fault))
        return api_return(&call, NULL, errcode_ret);
    cl_program program = program_create(context, ORIGIN_IL, (device_choice){0});
    if (!check_allocated(&call, program))
        return api_return(&call, NULL, errcode_ret);

    bytes_append(&program->il, il, length);
    il_append_native(&program->source, module);
    if (program->il.failed || program->source.failed)
        api_out_of_memory(&call);
    return return_program(&call, program, errcode_ret);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
    api_call call = API_CALL;
    if (!check_object(&call, program, OBJECT_PROGRAM, "program") ||
        !REQUIRE(&call, program->origin == ORIGIN_IL, CL_INVALID_PROGRAM,
                 "the program was not made from IL") ||
        !REQUIRE(&call, spec_value, CL_INVALID_VALUE, "spec_value is NULL"))
        return call.error;
    lock_acquire(&program->state_lock);
    il_outcome outcome =
        il_specialise(&program->source, spec_id, (byte_span){spec_value, spec_size});
    lock_release(&program->state_lock);
    if (outcome == IL_NO_SUCH_CONSTANT)
        return api_fail(&call, CL_INVALID_SPEC_ID, "no constant has the SpecId %u", spec_id);
    if (outcome == IL_WRONG_SIZE)
        return api_fail(&call, CL_INVALID_VALUE, "spec_size is not the size of the constant");
    return CL_SUCCESS;
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                                   void *user_data)
{
    (void)pfn_notify, (void)user_data;
    api_call call = API_CALL;
    if (!check_object(&call, program, OBJECT_PROGRAM, "program"))
        return call.error;
    return api_fail(&call, CL_INVALID_OPERATION,
                    "the device has no destructors for program-scope variables");
}

cl_int clRetainProgram(cl_program program)
{
    return api_retain(__func__, program, OBJECT_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    return api_release(__func__, program, OBJECT_PROGRAM);
}
