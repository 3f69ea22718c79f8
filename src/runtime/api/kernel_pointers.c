// Giving a kernel plain addresses: shared virtual memory, unified shared memory, device addresses.
#include "runtime/api/kernel.h"

static cl_int set_pointer(const char *name, cl_kernel kernel, cl_uint index, const void *pointer,
                          cl_int wrong_kind)
{
    api_call call = {.name = name};
    if (check_object(&call, kernel, OBJECT_KERNEL, "kernel") &&
        check_argument_index(&call, kernel, index) &&
        REQUIRE(&call, kernel->signature->arguments[index].kind == ARGUMENT_BUFFER, wrong_kind,
                "argument %u of %s is not a pointer to global or constant memory", index,
                kernel->signature->name))
        kernel_set_pointer(kernel, index, pointer);
    return call.error;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    return set_pointer(__func__, kernel, arg_index, arg_value, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    return set_pointer(__func__, kernel, arg_index, arg_value, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint arg_index,
                                      cl_mem_device_address_ext arg_value)
{
    return set_pointer(__func__, kernel, arg_index, (void *)arg_value, CL_INVALID_ARG_INDEX);
}

// Kernels can always reach all memory, so nothing needs to be made resident.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void *param_value)
{
    api_call call = API_CALL;
    if (!check_object(&call, kernel, OBJECT_KERNEL, "kernel"))
        return call.error;
    switch (param_name) {
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        if (!param_value || param_value_size != sizeof(cl_bool))
            return api_fail(&call, CL_INVALID_VALUE, "param_value is not a cl_bool");
        kernel->follows_pointers |= *(const cl_bool *)param_value != CL_FALSE;
        return CL_SUCCESS;
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        if ((!param_value && param_value_size) || param_value_size % sizeof(void *))
            return api_fail(&call, CL_INVALID_VALUE, "param_value is not an array of pointers");
        kernel->follows_pointers |= param_value_size > 0;
        return CL_SUCCESS;
    default:
        return api_fail(&call, CL_INVALID_VALUE, "param_name 0x%x is unknown", param_name);
    }
}
