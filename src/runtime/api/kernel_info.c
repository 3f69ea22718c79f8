// Queries about kernels. None of them needs machine code.
#include "protocol/capabilities.h"
#include "runtime/api/info.h"
#include "runtime/api/kernel.h"
#include "runtime/host/machine.h"

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, kernel, OBJECT_KERNEL, "kernel"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_FUNCTION_NAME:
        return info_string(&reply, kernel->signature->name);
    case CL_KERNEL_NUM_ARGS:
        return info_uint(&reply, kernel->signature->argument_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return info_uint(&reply, object_references(&kernel->header));
    case CL_KERNEL_CONTEXT:
        return info_pointer(&reply, kernel->header.context);
    case CL_KERNEL_PROGRAM:
        return info_pointer(&reply, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return info_string(&reply, kernel->signature->attributes);
    default:
        return info_unknown(&reply, param_name);
    }
}

// Argument information is always kept, with or without -cl-kernel-arg-info.
cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    static const cl_kernel_arg_address_qualifier spaces[SPACE_COUNT] = {
        [SPACE_PRIVATE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [SPACE_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [SPACE_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [SPACE_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
    };
    api_call call = API_CALL;
    if (!check_object(&call, kernel, OBJECT_KERNEL, "kernel") ||
        !check_argument_index(&call, kernel, arg_indx))
        return call.error;
    const kernel_argument *argument = &kernel->signature->arguments[arg_indx];
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return info_uint(&reply, spaces[argument->space]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return info_uint(&reply, CL_KERNEL_ARG_ACCESS_READ_ONLY + argument->access);
    case CL_KERNEL_ARG_TYPE_NAME:
        return info_string(&reply, argument->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return info_ulong(&reply, argument->qualifiers);
    case CL_KERNEL_ARG_NAME:
        return info_string(&reply, argument->name);
    default:
        return info_unknown(&reply, param_name);
    }
}

const kernel_signature *check_kernel_device(api_call *call, cl_kernel kernel, cl_device_id device)
{
    if (!check_object(call, kernel, OBJECT_KERNEL, "kernel"))
        return NULL;
    if (!device)
        return REQUIRE(call, kernel->program->target_count == 1, CL_INVALID_DEVICE,
                       "device is NULL, but the kernel has several")
                   ? kernel->signature
                   : NULL;
    if (!check_object(call, device, OBJECT_DEVICE, "device"))
        return NULL;
    const kernel_target *target = kernel_find_target(kernel, device);
    return REQUIRE(call, target, CL_INVALID_DEVICE, "the kernel was not built for the device")
               ? target->variants->signature
               : NULL;
}

size_t kernel_most_group_items(const kernel_signature *signature)
{
    const uint32_t *required = signature->required_local_size;
    size_t items = required[0]
                       ? (size_t)required[0] * required[1] * required[2]
                       : (size_t)signature->required_sub_group_count * signature->sub_group_size;
    return items && items < LIMIT_WORK_GROUP_ITEMS ? items : LIMIT_WORK_GROUP_ITEMS;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    const kernel_signature *signature = check_kernel_device(&call, kernel, device);
    if (!signature)
        return call.error;
    const uint32_t *given = signature->required_local_size;
    size_t required[3] = {given[0], given[1], given[2]};
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return info_size(&reply, kernel_most_group_items(signature));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return info_bytes(&reply, required, sizeof required);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return info_ulong(&reply, signature->local_bytes + kernel->local_bytes);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return info_size(&reply, signature->sub_group_size
                                     ? signature->sub_group_size
                                     : machine_get()->vector_bytes / sizeof(cl_float));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: // any variable may be, in some variant of the code
        return info_ulong(&reply, signature->private_bytes);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        return api_fail(&call, CL_INVALID_VALUE, "the kernel is not a built-in kernel");
    default:
        return info_unknown(&reply, param_name);
    }
}
