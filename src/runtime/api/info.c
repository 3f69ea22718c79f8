#include "runtime/api/info.h"

#include <string.h>

cl_int info_reserve(const info_reply *reply, size_t size)
{
    if (reply->value && reply->capacity < size)
        return api_fail(reply->call, CL_INVALID_VALUE,
                        "param_value_size is %zu, but the value has %zu bytes", reply->capacity,
                        size);
    if (reply->size_ret)
        *reply->size_ret = size;
    return CL_SUCCESS;
}

cl_int info_bytes(const info_reply *reply, const void *bytes, size_t size)
{
    cl_int error = info_reserve(reply, size);
    if (error == CL_SUCCESS && reply->value && size > 0)
        memcpy(reply->value, bytes, size);
    return error;
}

cl_int info_string(const info_reply *reply, const char *text)
{
    return info_bytes(reply, text, strlen(text) + 1);
}

cl_int info_uint(const info_reply *reply, cl_uint value)
{
    return info_bytes(reply, &value, sizeof value);
}

cl_int info_ulong(const info_reply *reply, cl_ulong value)
{
    return info_bytes(reply, &value, sizeof value);
}

cl_int info_size(const info_reply *reply, size_t value)
{
    return info_bytes(reply, &value, sizeof value);
}

cl_int info_pointer(const info_reply *reply, const void *value)
{
    return info_bytes(reply, &value, sizeof value);
}

cl_int info_unknown(const info_reply *reply, cl_uint param_name)
{
    return api_fail(reply->call, CL_INVALID_VALUE, "param_name 0x%x is not a known query",
                    param_name);
}
