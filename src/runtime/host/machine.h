// The part of the machine that this process may use, examined once.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MACHINE_MAX_UNITS = CPU_SETSIZE
};

// What CPUs can share, from the widest to the narrowest.
typedef enum machine_domain {
    DOMAIN_NUMA,
    DOMAIN_L3,
    DOMAIN_L2,
    DOMAIN_L1,
    DOMAIN_COUNT,
} machine_domain;

typedef struct machine {
    cpu_set_t affinity;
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
const cpu_set_t *machine_cpus(void);
unsigned machine_cpu_count(void);

// What only device queries and sub-devices need costs many system calls, so it is read apart.
typedef struct machine_identity {
    char name[64];
    unsigned vendor_id; // as on the PCI bus
    unsigned megahertz;
} machine_identity;

const machine_identity *machine_get_identity(void);

// A number that is equal for units that share the domain, or -1 if the system does not say.
int machine_unit_domain(unsigned unit, machine_domain domain);
// Where a unit's worker may run: on the unit's own CPU if `bound`, or else on its NUMA node.
// Units of one node are neighbours.
void machine_unit_cpus(unsigned unit, bool bound, cpu_set_t *cpus);
