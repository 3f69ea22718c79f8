// What the platform's and the device's entry points share.
#pragma once

#include "protocol/capabilities.h"
#include "runtime/api/info.h"

#define PLATFORM_NAME "Weft"
#define PLATFORM_PROFILE "FULL_PROFILE"
#define PLATFORM_VERSION "OpenCL 3.1 Weft " WEFT_VERSION
#define PLATFORM_NUMERIC_VERSION CL_MAKE_VERSION(3, 1, 0)

// Whether a loader has asked for the platform yet.
bool platform_was_listed(void);

// NULL is accepted, and means this platform.
bool check_platform(api_call *call, cl_platform_id platform);
// Fails with CL_DEVICE_NOT_FOUND if the type is valid but not the device's.
bool check_device_type(api_call *call, cl_device_type type);

// Reply with the extensions, as one string or with their versions, and with OpenCL C's features.
cl_int info_extension_names(const info_reply *reply);
cl_int info_extension_versions(const info_reply *reply);
cl_int info_feature_versions(const info_reply *reply);
