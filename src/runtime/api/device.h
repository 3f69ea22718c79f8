// What partitioning tells the device queries.
#pragma once

#include "runtime/core/device.h"

// The domains by which the device can be partitioned.
cl_device_affinity_domain device_affinity_domains(cl_device_id device);
