#include "runtime/core/device.h"

#include "base/numbers.h"
#include "base/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct _cl_platform_id platform = {
    {.dispatch = &icd_dispatch, .type = OBJECT_PLATFORM, .references = 1, .holds = 1}};
static struct _cl_device_id root;

cl_platform_id platform_get(void)
{
    return &platform;
}

void platform_set_dispatch_data(void *data)
{
    platform.header.dispatch_data = root.header.dispatch_data = data;
}

// Its one reference is never released.
static void create_root(void)
{
    object_init(&root.header, OBJECT_DEVICE, NULL, NULL);
    root.workers.size = machine_get()->unit_count;
}

cl_device_id device_root(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_root);
    return &root;
}

cl_device_type device_type(void)
{
    static const cl_device_type types[] = {
        [SETTINGS_CPU] = CL_DEVICE_TYPE_CPU,
        [SETTINGS_GPU] = CL_DEVICE_TYPE_GPU,
        [SETTINGS_ACCELERATOR] = CL_DEVICE_TYPE_ACCELERATOR,
    };
    return types[settings_get()->device_type];
}

cl_ulong device_memory_bytes(void)
{
    // Programs size their data by this, and the host needs room too.
    return machine_get()->memory_bytes / 4 * 3 & ~(cl_ulong)0xfffff;
}

// A power of two, so that programs which size their work by it behave alike on similar machines.
// It is more than the quarter of the device's memory that the specification asks for.
cl_ulong device_max_allocation(void)
{
    cl_ulong bytes = 32 << 20;
    while (2 * bytes <= device_memory_bytes() / 2)
        bytes *= 2;
    return bytes;
}

bool device_is_within(cl_device_id part, cl_device_id whole)
{
    while (part && part != whole)
        part = part->parent;
    return part;
}

static void destroy_part(object *self)
{
    cl_device_id device = (cl_device_id)self;
    object_drop(&device->parent->header);
    free(device);
}

cl_device_id device_create_part(cl_device_id parent, team workers,
                                const cl_device_partition_property *partition, size_t length)
{
    cl_device_id device = malloc(sizeof *device + length * sizeof *partition);
    if (!device)
        return NULL;
    object_init(&device->header, OBJECT_DEVICE, NULL, destroy_part);
    object_hold(&parent->header);
    device->parent = parent;
    device->workers = workers;
    device->workers.confined = true;
    device->partition = memcpy(device + 1, partition, length * sizeof *partition);
    device->partition_length = length;
    return device;
}
