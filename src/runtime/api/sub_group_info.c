// Queries about a kernel's sub-groups. Their size is known without machine code.
#include "base/numbers.h"
#include "runtime/api/info.h"
#include "runtime/api/kernel.h"
#include "weft/sub_group.h"

static size_t sub_group_size(const kernel_signature *signature)
{
    return signature->sub_group_size ? signature->sub_group_size : WEFT_DEFAULT_SUB_GROUP_SIZE;
}

static bool is_array_of_sizes(size_t bytes)
{
    return bytes % sizeof(size_t) == 0 && bytes >= sizeof(size_t) && bytes <= 3 * sizeof(size_t);
}

static cl_int answer_for_local_size(const info_reply *reply, const kernel_signature *signature,
                                    cl_kernel_sub_group_info name, const size_t *local,
                                    size_t bytes)
{
    if (!REQUIRE(reply->call, local && is_array_of_sizes(bytes), CL_INVALID_VALUE,
                 "input_value is not a local size of one to three dimensions"))
        return reply->call->error;
    if (name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE)
        return info_size(reply, sub_group_size(signature));
    size_t items = 1;
    for (size_t d = 0; d < bytes / sizeof *local; d++)
        items *= local[d];
    return info_size(reply, divide_up(items, sub_group_size(signature)));
}

static cl_int answer_for_count(const info_reply *reply, const kernel_signature *signature,
                               const size_t *count, size_t bytes)
{
    if (!REQUIRE(reply->call, count && bytes == sizeof *count, CL_INVALID_VALUE,
                 "input_value is not one size_t"))
        return reply->call->error;
    size_t size = sub_group_size(signature), required = signature->required_local_size[0];
    bool fits = *count > 0 && *count <= kernel_most_group_items(signature) / size &&
                (!required || required == *count * size) &&
                signature->required_local_size[1] <= 1 && signature->required_local_size[2] <= 1;
    size_t local[3] = {fits ? *count * size : 0, fits, fits};
    size_t dimensions = reply->value ? reply->capacity / sizeof *local : 3;
    return info_bytes(reply, local, min_u64(max_u64(dimensions, 1), 3) * sizeof *local);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void *input_value, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    const kernel_signature *signature = check_kernel_device(&call, kernel, device);
    if (!signature)
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_local_size(&reply, signature, param_name, input_value, input_value_size);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answer_for_count(&reply, signature, input_value, input_value_size);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return info_size(&reply,
                         divide_up(kernel_most_group_items(signature), sub_group_size(signature)));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return info_size(&reply, signature->required_sub_group_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return info_size(&reply, signature->flags & KERNEL_REQUIRES_SUB_GROUP_SIZE
                                     ? signature->sub_group_size
                                     : 0);
    default:
        return info_unknown(&reply, param_name);
    }
}
