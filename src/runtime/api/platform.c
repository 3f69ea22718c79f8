#include "runtime/api/platform.h"

#include "runtime/host/clock.h"

#include <stdio.h>
#include <string.h>

static atomic_bool listed;

bool platform_was_listed(void)
{
    return listed;
}

bool check_platform(api_call *call, cl_platform_id platform)
{
    return !platform || check_object(call, platform, OBJECT_PLATFORM, "platform");
}

bool check_device_type(api_call *call, cl_device_type type)
{
    cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                           CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    // A sign-extended CL_DEVICE_TYPE_ALL is a common mistake of language bindings.
    bool is_all = (type & CL_DEVICE_TYPE_ALL) == CL_DEVICE_TYPE_ALL;
    return REQUIRE(call, is_all || (type && !(type & ~known)), CL_INVALID_DEVICE_TYPE,
                   "device_type 0x%lx is not valid", type) &&
           REQUIRE(call, type & (CL_DEVICE_TYPE_DEFAULT | device_type()), CL_DEVICE_NOT_FOUND,
                   "the device is not of type 0x%lx; WEFT_DEVICE_TYPE sets its type", type);
}

static bool is_feature(const capability *row)
{
    return row->kind == CAPABILITY_FEATURE;
}

static bool is_extension(const capability *row)
{
    return row->kind == CAPABILITY_API_EXTENSION || row->kind == CAPABILITY_LANGUAGE_EXTENSION;
}

cl_int info_extension_names(const info_reply *reply)
{
    size_t size = 0;
    for (const capability *row = capabilities; row < capabilities + capability_count; row++)
        size += is_extension(row) ? strlen(row->name) + 1 : 0;
    cl_int error = info_reserve(reply, size);
    if (error != CL_SUCCESS || !reply->value)
        return error;

    char *end = reply->value;
    for (const capability *row = capabilities; row < capabilities + capability_count; row++) {
        if (is_extension(row)) {
            end = stpcpy(end, row->name);
            *end++ = ' ';
        }
    }
    end[-1] = '\0';
    return CL_SUCCESS;
}

static cl_int info_versions(const info_reply *reply, bool (*wanted)(const capability *))
{
    cl_name_version list[capability_count];
    size_t count = 0;
    for (const capability *row = capabilities; row < capabilities + capability_count; row++) {
        if (wanted(row)) {
            list[count] = (cl_name_version){.version = row->version};
            snprintf(list[count++].name, sizeof list->name, "%s", row->name);
        }
    }
    return info_bytes(reply, list, count * sizeof *list);
}

cl_int info_extension_versions(const info_reply *reply)
{
    return info_versions(reply, is_extension);
}

cl_int info_feature_versions(const info_reply *reply)
{
    return info_versions(reply, is_feature);
}

// The arguments of a call that lists one handle.
static bool check_listing(api_call *call, cl_uint num_entries, const void *list, const void *count)
{
    return REQUIRE(call, num_entries > 0 || !list, CL_INVALID_VALUE, "num_entries is zero") &&
           REQUIRE(call, list || count, CL_INVALID_VALUE, "the list and its count are both NULL");
}

API_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                         cl_uint *num_platforms)
{
    api_call call = API_CALL;
    if (!check_listing(&call, num_entries, platforms, num_platforms))
        return call.error;
    listed = true;
    if (platforms)
        *platforms = platform_get();
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

API_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                    size_t param_value_size, void *param_value,
                                    size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_platform(&call, platform))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_PLATFORM_PROFILE:
        return info_string(&reply, PLATFORM_PROFILE);
    case CL_PLATFORM_VERSION:
        return info_string(&reply, PLATFORM_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:
        return info_uint(&reply, PLATFORM_NUMERIC_VERSION);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return info_string(&reply, PLATFORM_NAME);
    case CL_PLATFORM_EXTENSIONS:
        return info_extension_names(&reply);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return info_extension_versions(&reply);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return info_ulong(&reply, clock_resolution());
    case CL_PLATFORM_SEMAPHORE_TYPES_KHR:
        return info_uint(&reply, CL_SEMAPHORE_TYPE_BINARY_KHR);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return info_string(&reply, "WEFT");
    default:
        return info_unknown(&reply, param_name);
    }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    api_call call = API_CALL;
    if (!check_platform(&call, platform) ||
        !check_listing(&call, num_entries, devices, num_devices))
        return call.error;
    bool found = check_device_type(&call, device_type);
    if (devices && found)
        *devices = device_root();
    if (num_devices)
        *num_devices = found;
    return call.error;
}
