// The device's queries about SPIR-V.
#pragma once

#include "runtime/api/info.h"

cl_int info_spirv(const info_reply *reply, cl_device_info name);
