// Making kernel objects. kernel_arguments.c sets them up, and kernel_info.c answers queries.
#include "runtime/api/kernel.h"

#include "runtime/queue/launch.h"

static cl_kernel create_kernel(api_call *call, cl_program program, const char *name)
{
    cl_kernel kernel;
    cl_int error = kernel_create(program, name, &kernel);
    if (error == CL_INVALID_PROGRAM_EXECUTABLE)
        api_fail(call, error, "the program is not built");
    else if (error == CL_INVALID_KERNEL_NAME)
        api_fail(call, error, "the program has no kernel named %s", name);
    else if (error == CL_INVALID_KERNEL_DEFINITION)
        api_fail(call, error, "kernel %s differs between the program's devices", name);
    else if (error)
        api_out_of_memory(call);
    else
        launch_expect(kernel);
    return kernel;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_kernel kernel = NULL;
    if (check_object(&call, program, OBJECT_PROGRAM, "program") &&
        REQUIRE(&call, kernel_name, CL_INVALID_VALUE, "kernel_name is NULL"))
        kernel = create_kernel(&call, program, kernel_name);
    return api_return(&call, kernel, errcode_ret);
}

// Returns the number of kernels, which leaves out those that differ between devices. Keeps them in
// `kernels` unless that is NULL or the call fails.
static cl_uint create_all(api_call *call, cl_program program, const program_binary *binary,
                          cl_uint capacity, cl_kernel *kernels)
{
    cl_uint count = 0;
    for (uint32_t i = 0; i < binary->kernel_count && !call->error; i++) {
        cl_kernel kernel;
        cl_int error = kernel_create(program, binary->kernels[i].name, &kernel);
        if (error == CL_OUT_OF_HOST_MEMORY)
            api_out_of_memory(call);
        if (error)
            continue;
        if (kernels && REQUIRE(call, count < capacity, CL_INVALID_VALUE,
                               "the program has more kernels than num_kernels (%u)", capacity))
            kernels[count] = kernel;
        else
            object_release(&kernel->header);
        count += !call->error;
    }
    while (call->error && kernels && count)
        object_release(&kernels[--count]->header);
    for (cl_uint i = 0; kernels && i < count; i++)
        launch_expect(kernels[i]);
    return count;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, program, OBJECT_PROGRAM, "program"))
        return call.error;
    unit *executable = program_hold_executable(program);
    if (!executable)
        return api_fail(&call, CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");
    cl_uint count = create_all(&call, program, executable->binary, num_kernels, kernels);
    unit_drop(executable);
    if (num_kernels_ret && !call.error)
        *num_kernels_ret = count;
    return call.error;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, source_kernel, OBJECT_KERNEL, "source_kernel"))
        return api_return(&call, NULL, errcode_ret);
    cl_kernel kernel = kernel_clone(source_kernel);
    check_allocated(&call, kernel);
    return api_return(&call, kernel, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return api_retain(__func__, kernel, OBJECT_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return api_release(__func__, kernel, OBJECT_KERNEL);
}
