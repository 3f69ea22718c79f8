#include "runtime/api/spirv_info.h"

#include "protocol/spirv_support.h"

#include <stdio.h>

enum {
    VERSIONS = SPIRV_NEWEST_MINOR + 1
};

static cl_int reply_version_names(const info_reply *reply)
{
    char text[VERSIONS * sizeof "SPIR-V_1.0 "], *end = text;
    for (int minor = 0; minor < VERSIONS; minor++)
        end += sprintf(end, "%sSPIR-V_1.%d", minor ? " " : "", minor);
    return info_string(reply, text);
}

static cl_int reply_versions(const info_reply *reply)
{
    cl_name_version versions[VERSIONS];
    for (int minor = 0; minor < VERSIONS; minor++)
        versions[minor] = (cl_name_version){CL_MAKE_VERSION(1, minor, 0), "SPIR-V"};
    return info_bytes(reply, versions, sizeof versions);
}

cl_int info_spirv(const info_reply *reply, cl_device_info name)
{
    const char *extensions[SPIRV_MAX_LISTED];
    uint32_t numbers[SPIRV_MAX_LISTED];
    switch (name) {
    case CL_DEVICE_IL_VERSION:
        return reply_version_names(reply);
    case CL_DEVICE_ILS_WITH_VERSION:
        return reply_versions(reply);
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
        return info_pointer(reply, SPIRV_INSTRUCTION_SET);
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
        return info_bytes(reply, extensions,
                          spirv_list_extensions(extensions) * sizeof *extensions);
    default:
        return info_bytes(reply, numbers, spirv_list_capabilities(numbers) * sizeof *numbers);
    }
}
