// The platform, its one root device, and sub-devices.
#pragma once

#include "runtime/core/object.h"
#include "runtime/host/machine.h"
#include "runtime/pool/team.h"

struct _cl_platform_id {
    object header;
};

struct _cl_device_id {
    object header;
    cl_device_id parent; // held; NULL for the root device
    team workers;
    cl_device_partition_property *partition; // how it was made, with the final zero
    size_t partition_length;
};

cl_platform_id platform_get(void);
// Gives the loader's data to the objects that outlive a loader, and so to all that are made later.
void platform_set_dispatch_data(void *data);
cl_device_id device_root(void);

// CPU, unless WEFT_DEVICE_TYPE says otherwise.
cl_device_type device_type(void);
cl_ulong device_memory_bytes(void);
// The size of the largest memory object.
cl_ulong device_max_allocation(void);

// Whether `part` is `whole`, or was made by partitioning it once or more.
bool device_is_within(cl_device_id part, cl_device_id whole);

// Returns NULL when memory runs out.
cl_device_id device_create_part(cl_device_id parent, team workers,
                                const cl_device_partition_property *partition, size_t length);
