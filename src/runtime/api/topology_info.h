// The queries of cl_intel_device_attribute_query.
#pragma once

#include "runtime/api/info.h"

cl_int info_topology(const info_reply *reply, cl_device_id device, cl_device_info name);
