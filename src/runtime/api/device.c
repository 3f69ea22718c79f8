// Sub-devices and timers.
#include "runtime/api/device.h"

#include "runtime/api/call.h"
#include "runtime/host/clock.h"
#include "runtime/host/topology.h"

static const cl_device_affinity_domain domain_flags[DOMAIN_COUNT] = {
    [DOMAIN_NUMA] = CL_DEVICE_AFFINITY_DOMAIN_NUMA,
    [DOMAIN_L3] = CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    [DOMAIN_L2] = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    [DOMAIN_L1] = CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
};

// Each sub-device gets the next run of a device's units. Some may be left over.
typedef struct partition {
    unsigned first_unit, unit_count, part_count;
    uint16_t sizes[MACHINE_MAX_UNITS];
    const cl_device_partition_property *properties; // for CL_DEVICE_PARTITION_TYPE
    size_t property_length;
    cl_device_partition_property chosen_domain[3];
} partition;

static void list_units(partition *plan, cl_device_id device)
{
    plan->first_unit = device->workers.first;
    plan->unit_count = device->workers.size;
    plan->part_count = 0;
}

static bool plan_equally(api_call *call, partition *plan)
{
    cl_device_partition_property size = plan->properties[1];
    if (!REQUIRE(call, size > 0, CL_INVALID_VALUE, "a sub-device needs a compute unit") ||
        !REQUIRE(call, size <= plan->unit_count, CL_INVALID_DEVICE_PARTITION_COUNT,
                 "the device has only %u compute units", plan->unit_count) ||
        !REQUIRE(call, size < plan->unit_count, CL_DEVICE_PARTITION_FAILED,
                 "a sub-device of every compute unit would divide nothing"))
        return false;
    while (plan->part_count < plan->unit_count / size)
        plan->sizes[plan->part_count++] = size;
    plan->property_length = 3;
    return true;
}

static bool plan_by_counts(api_call *call, partition *plan)
{
    unsigned used = 0;
    for (const cl_device_partition_property *count = plan->properties + 1; *count; count++) {
        if (!REQUIRE(call, *count > 0 && *count <= plan->unit_count - used,
                     CL_INVALID_DEVICE_PARTITION_COUNT,
                     "the counts must be positive, and add up to at most %u", plan->unit_count))
            return false;
        plan->sizes[plan->part_count++] = *count;
        used += *count;
    }
    plan->property_length = plan->part_count + 3;
    return REQUIRE(call, used > 0, CL_INVALID_DEVICE_PARTITION_COUNT, "there are no counts");
}

// Returns whether the domain splits the device.
static bool group_by_domain(partition *plan, topology_domain domain)
{
    plan->part_count = 0;
    int current = -1;
    for (unsigned i = 0; i < plan->unit_count; i++) {
        int group = topology_group(plan->first_unit + i, domain);
        if (group < 0)
            return false;
        if (group != current)
            plan->sizes[plan->part_count++] = 0;
        plan->sizes[plan->part_count - 1]++;
        current = group;
    }
    return plan->part_count > 1;
}

cl_device_affinity_domain device_affinity_domains(cl_device_id device)
{
    partition plan;
    list_units(&plan, device);
    cl_device_affinity_domain domains = 0;
    for (topology_domain domain = 0; domain < DOMAIN_COUNT; domain++)
        if (group_by_domain(&plan, domain))
            domains |= domain_flags[domain] | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    return domains;
}

static bool plan_by_domain(api_call *call, partition *plan)
{
    cl_device_affinity_domain wanted = plan->properties[1];
    bool any = wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    for (topology_domain domain = 0; domain < DOMAIN_COUNT; domain++) {
        if ((any || wanted == domain_flags[domain]) && group_by_domain(plan, domain)) {
            plan->chosen_domain[0] = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
            plan->chosen_domain[1] = domain_flags[domain];
            plan->chosen_domain[2] = 0;
            plan->properties = plan->chosen_domain;
            plan->property_length = 3;
            return true;
        }
    }
    api_fail(call, CL_INVALID_VALUE, "affinity domain 0x%lx does not split this device", wanted);
    return false;
}

static bool plan_partition(api_call *call, partition *plan, cl_device_id device)
{
    list_units(plan, device);
    if (!REQUIRE(call, plan->unit_count > 1, CL_INVALID_VALUE,
                 "a device of one compute unit cannot be partitioned"))
        return false;
    switch (plan->properties ? plan->properties[0] : 0) {
    case CL_DEVICE_PARTITION_EQUALLY:
        return plan_equally(call, plan);
    case CL_DEVICE_PARTITION_BY_COUNTS:
        return plan_by_counts(call, plan);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        return plan_by_domain(call, plan);
    default:
        api_fail(call, CL_INVALID_VALUE, "properties names no way of partitioning");
        return false;
    }
}

static bool create_parts(api_call *call, const partition *plan, cl_device_id parent,
                         cl_device_id *devices)
{
    team workers = {.first = plan->first_unit};
    for (unsigned part = 0; part < plan->part_count; part++) {
        workers.first += workers.size;
        workers.size = plan->sizes[part];
        devices[part] =
            device_create_part(parent, workers, plan->properties, plan->property_length);
        if (!check_allocated(call, devices[part])) {
            while (part-- > 0)
                object_release(&devices[part]->header);
            return false;
        }
    }
    return true;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    api_call call = API_CALL;
    partition plan = {.properties = properties};
    if (!check_object(&call, in_device, OBJECT_DEVICE, "in_device") ||
        !plan_partition(&call, &plan, in_device) ||
        !REQUIRE(&call, !out_devices || num_devices >= plan.part_count, CL_INVALID_VALUE,
                 "num_devices is %u, but there are %u sub-devices", num_devices, plan.part_count) ||
        (out_devices && !create_parts(&call, &plan, in_device, out_devices)))
        return call.error;
    if (num_devices_ret)
        *num_devices_ret = plan.part_count;
    return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device)
{
    return device == device_root() ? CL_SUCCESS : api_retain(__func__, device, OBJECT_DEVICE);
}

cl_int clReleaseDevice(cl_device_id device)
{
    return device == device_root() ? CL_SUCCESS : api_release(__func__, device, OBJECT_DEVICE);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp)
{
    api_call call = API_CALL;
    if (check_object(&call, device, OBJECT_DEVICE, "device") &&
        REQUIRE(&call, device_timestamp && host_timestamp, CL_INVALID_VALUE, "a timestamp is NULL"))
        *device_timestamp = *host_timestamp = clock_nanoseconds();
    return call.error;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    api_call call = API_CALL;
    if (check_object(&call, device, OBJECT_DEVICE, "device") &&
        REQUIRE(&call, host_timestamp, CL_INVALID_VALUE, "host_timestamp is NULL"))
        *host_timestamp = clock_nanoseconds();
    return call.error;
}
