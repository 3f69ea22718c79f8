// The limits that a container or a service manager has set, through cgroups of version 1 or 2.
#pragma once

#include <stdint.h>

// UINT64_MAX where there is no limit.
typedef struct cgroup_limits {
    uint64_t cpus; // the quota, rounded up
    uint64_t memory_bytes;
} cgroup_limits;

cgroup_limits cgroup_read_limits(void);
