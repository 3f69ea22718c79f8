// A slice is a NUMA node, a sub-slice the cores behind one last-level cache, an execution unit a
// core, and its threads are the compute units on that core.
#include "runtime/api/topology_info.h"

#include "base/numbers.h"
#include "protocol/digest.h"
#include "runtime/core/device.h"
#include "runtime/host/topology.h"

#include <string.h>

enum level {
    WHOLE,
    SLICE,
    SUB_SLICE,
    CORE,
    THREAD,
    LEVEL_COUNT
};

typedef int place[LEVEL_COUNT];

static void locate(unsigned unit, place found)
{
    int core = topology_group(unit, DOMAIN_L1);
    memcpy(found,
           (place){0, topology_group(unit, DOMAIN_NUMA), topology_group(unit, DOMAIN_L3),
                   core < 0 ? (int)unit : core, (int)unit},
           sizeof(place));
}

static bool share(const place a, const place b, enum level level)
{
    return memcmp(a, b, (level + 1) * sizeof *a) == 0;
}

// The most parts at `level` that one part at the level above has.
static cl_uint most_parts(cl_device_id device, enum level level)
{
    place parts[MACHINE_MAX_UNITS];
    unsigned count = 0, most = 0;
    for (unsigned unit = device->workers.first; team_has(device->workers, unit); unit++) {
        locate(unit, parts[count]);
        unsigned siblings = 1;
        bool is_new = true;
        for (unsigned i = 0; i < count; i++) {
            siblings += share(parts[i], parts[count], level - 1);
            is_new &= !share(parts[i], parts[count], level);
        }
        count += is_new;
        most = is_new ? max_u64(most, siblings) : most;
    }
    return most;
}

// Tells CPU models and numbers of compute units apart.
static cl_uint identifier(void)
{
    digest id = digest_extend(digest_of(span_of_string(machine_get_identity()->name)),
                              SPAN_OF_OBJECT(machine_get()->unit_count));
    cl_uint number;
    memcpy(&number, id.bytes, sizeof number);
    return number;
}

cl_int info_topology(const info_reply *reply, cl_device_id device, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_IP_VERSION_INTEL: // grows with the width of the vectors
        return info_uint(reply, CL_MAKE_VERSION(0, machine_get()->vector_bytes, 0));
    case CL_DEVICE_ID_INTEL:
        return info_uint(reply, identifier());
    case CL_DEVICE_NUM_SLICES_INTEL:
        return info_uint(reply, most_parts(device, SLICE));
    case CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL:
        return info_uint(reply, most_parts(device_root(), SUB_SLICE));
    case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL:
        return info_uint(reply, most_parts(device_root(), CORE));
    case CL_DEVICE_NUM_THREADS_PER_EU_INTEL:
        return info_uint(reply, most_parts(device_root(), THREAD));
    default: // the only features that have flags are those of Intel's GPUs
        return info_ulong(reply, 0);
    }
}
