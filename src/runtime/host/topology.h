// Where the compute units lie in the machine. They are numbered so that those which share a NUMA
// node or a cache are neighbours: each such group is a run of units.
#pragma once

#include "runtime/host/cpu_mask.h"

#include <stdint.h>

// What CPUs can share, from the widest to the narrowest.
typedef enum topology_domain {
    DOMAIN_NUMA,
    DOMAIN_L3,
    DOMAIN_L2,
    DOMAIN_L1,
    DOMAIN_COUNT,
} topology_domain;

// The first unit of those that share the domain with this one, or -1 if the system does not say.
int topology_group(unsigned unit, topology_domain domain);

// Where two or more units [first, end) are best cut in two: at the boundary of the widest domain
// that has one among them, and as near to the middle as that allows.
unsigned topology_split(unsigned first, unsigned end);

typedef enum topology_reach {
    REACH_CPU,
    REACH_CACHE, // the last level, if several CPUs share it
    REACH_NODE,
} topology_reach;

// The CPUs around a unit's own. A process with a share of a larger machine cannot know which of
// them the others are using, so for it any reach but the narrowest is all of its CPUs.
void topology_cpus(unsigned unit, topology_reach reach, cpu_mask *cpus);

bool topology_has_several_nodes(void);
// The last-level caches of this many CPUs together, or zero. The C library would give a socket's.
uint64_t topology_cache_bytes(unsigned cpu_count);
