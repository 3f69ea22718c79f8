// Giving a kernel plain addresses: shared virtual memory, unified shared memory, device addresses.
#include "runtime/api/kernel.h"

void set_kernel_pointer(api_call *call, cl_kernel kernel, cl_uint index, const void *pointer)
{
    if (check_argument_index(call, kernel, index) &&
        REQUIRE(call, kernel->signature->arguments[index].kind == ARGUMENT_BUFFER,
                CL_INVALID_ARG_VALUE,
                "argument %u of %s is not a pointer to global or constant memory", index,
                kernel->signature->name))
        kernel_set_pointer(kernel, index, pointer);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    api_call call = API_CALL;
    if (check_object(&call, kernel, OBJECT_KERNEL, "kernel"))
        set_kernel_pointer(&call, kernel, arg_index, arg_value);
    return call.error;
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    api_call call = API_CALL;
    if (check_object(&call, kernel, OBJECT_KERNEL, "kernel"))
        set_kernel_pointer(&call, kernel, arg_index, arg_value);
    return call.error;
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint arg_index,
                                      cl_mem_device_address_ext arg_value)
{
    api_call call = API_CALL;
    if (!check_object(&call, kernel, OBJECT_KERNEL, "kernel") ||
        !check_argument_index(&call, kernel, arg_index))
        return call.error;
    const kernel_argument *argument = &kernel->signature->arguments[arg_index];
    if (REQUIRE(&call, argument->kind == ARGUMENT_BUFFER && argument->space == SPACE_GLOBAL,
                CL_INVALID_ARG_INDEX, "argument %u of %s is not a pointer to global memory",
                arg_index, kernel->signature->name))
        kernel_set_pointer(kernel, arg_index, (void *)arg_value);
    return call.error;
}

// Kernels can always reach all memory, so nothing needs to be made resident. The compiler sees for
// itself whether a kernel follows pointers.
void set_kernel_exec_info(api_call *call, cl_kernel_exec_info name, size_t size, const void *value)
{
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        REQUIRE(call, value && size == sizeof(cl_bool), CL_INVALID_VALUE,
                "param_value is not a cl_bool");
        break;
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        REQUIRE(call, (value || !size) && size % sizeof(void *) == 0, CL_INVALID_VALUE,
                "param_value is not an array of pointers");
        break;
    default:
        api_fail(call, CL_INVALID_VALUE, "param_name 0x%x is unknown", name);
    }
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void *param_value)
{
    api_call call = API_CALL;
    if (check_object(&call, kernel, OBJECT_KERNEL, "kernel"))
        set_kernel_exec_info(&call, param_name, param_value_size, param_value);
    return call.error;
}
