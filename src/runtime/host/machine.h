// The part of the machine that this process may use, examined once.
#pragma once

#include "runtime/host/cpu_mask.h"

#include <stdint.h>

enum {
    MACHINE_MAX_UNITS = 1024
};

typedef struct machine {
    cpu_mask affinity;
    // Compute units: the CPUs of the affinity mask, limited by the cgroup quota and WEFT_THREADS.
    unsigned unit_count;
    uint64_t memory_bytes; // physical memory, or the cgroup's limit
    uint64_t cache_bytes;  // of the last level
    unsigned cache_line_bytes;
    unsigned vector_bytes;
} machine;

const machine *machine_get(void);

// Where the driver's threads may run. That is `affinity`, but a forked child has its own CPUs,
// as they are at its first call of one of these. Its compute units stay those of its parent.
const cpu_mask *machine_cpus(void);
unsigned machine_cpu_count(void);

// What only device queries and sub-devices need costs many system calls, so it is read apart.
typedef struct machine_identity {
    char name[64];
    unsigned vendor_id; // as on the PCI bus
    unsigned megahertz;
} machine_identity;

const machine_identity *machine_get_identity(void);
