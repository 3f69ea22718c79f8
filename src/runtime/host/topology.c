#include "runtime/host/topology.h"

#include "base/numbers.h"
#include "runtime/host/machine.h"
#include "runtime/host/system_file.h"

#include <pthread.h>
#include <stdlib.h>

#define CACHE_FOLDER "/sys/devices/system/cpu/cpu%u/cache/index%u/"
#define NODE_FOLDER "/sys/devices/system/node/"

enum {
    LIST_BYTES = 4096,
    MAX_CACHES = 8,
    FEWEST_CACHE_SHARERS = 4, // with fewer, a thread sent there would often find them all busy
};

typedef struct group {
    uint16_t first, end;
} group;

static uint16_t unit_cpus[MACHINE_MAX_UNITS];
// Where the system does not say, a domain's groups are those of the wider one.
static group groups[DOMAIN_COUNT][MACHINE_MAX_UNITS];
static bool is_known[DOMAIN_COUNT];

// Reads a list such as "0-3,8".
static void parse_list(char *text, cpu_mask *set)
{
    *set = (cpu_mask){0};
    while (*text >= '0' && *text <= '9') {
        unsigned long first = strtoul(text, &text, 10);
        unsigned long last = *text == '-' ? strtoul(text + 1, &text, 10) : first;
        for (; first <= last && first < CPU_MASK_BITS; first++)
            cpu_mask_add(set, first);
        text += *text == ',';
    }
}

// Makes a group of the members among units [first, end), at their front. Returns its end.
static unsigned gather(topology_domain domain, unsigned first, unsigned end,
                       const cpu_mask *members)
{
    unsigned gathered = first;
    for (unsigned unit = first; unit < end; unit++) {
        uint16_t cpu = unit_cpus[unit];
        if (!cpu_mask_has(members, cpu))
            continue;
        memmove(&unit_cpus[gathered + 1], &unit_cpus[gathered], (unit - gathered) * sizeof cpu);
        unit_cpus[gathered++] = cpu;
    }
    for (unsigned unit = first; unit < gathered; unit++)
        groups[domain][unit] = (group){first, gathered};
    return gathered;
}

static void sort_by_node(unsigned count)
{
    char list[LIST_BYTES];
    cpu_mask nodes, cpus;
    system_file_read(list, sizeof list, NODE_FOLDER "online");
    parse_list(list, &nodes);
    unsigned sorted = 0, node_count = cpu_mask_count(&nodes);
    for (unsigned node = 0; node_count > 1 && sorted < count && node < CPU_MASK_BITS; node++) {
        if (!cpu_mask_has(&nodes, node))
            continue;
        system_file_read(list, sizeof list, NODE_FOLDER "node%u/cpulist", node);
        parse_list(list, &cpus);
        sorted = gather(DOMAIN_NUMA, sorted, count, &cpus);
    }
    gather(DOMAIN_NUMA, sorted, count, &machine_get()->affinity);
    is_known[DOMAIN_NUMA] = true;
}

// Returns MAX_CACHES if the CPU has none of this level.
static unsigned find_cache(unsigned cpu, int level)
{
    char text[8];
    for (unsigned index = 0; index < MAX_CACHES; index++) {
        if (!system_file_read(text, sizeof text, CACHE_FOLDER "level", cpu, index))
            break;
        if (text[0] == '0' + level)
            return index;
    }
    return MAX_CACHES;
}

// Reads one file for each cache, and none for a CPU that is alone in the wider domain.
static void sort_by_cache(topology_domain domain, unsigned count)
{
    const group *wider = groups[domain - 1];
    unsigned index = find_cache(unit_cpus[0], DOMAIN_COUNT - domain);
    is_known[domain] = index < MAX_CACHES;
    if (!is_known[domain])
        memcpy(groups[domain], wider, count * sizeof *wider);
    for (unsigned unit = 0; is_known[domain] && unit < count;) {
        char list[LIST_BYTES] = "";
        if (wider[unit].end > unit + 1)
            system_file_read(list, sizeof list, CACHE_FOLDER "shared_cpu_list", unit_cpus[unit],
                             index);
        cpu_mask sharers;
        parse_list(list, &sharers);
        cpu_mask_add(&sharers, unit_cpus[unit]);
        unit = gather(domain, unit, wider[unit].end, &sharers);
    }
}

static void find_nodes(void)
{
    const machine *self = machine_get();
    for (unsigned cpu = 0, unit = 0; unit < self->unit_count; cpu++)
        if (cpu_mask_has(&self->affinity, cpu))
            unit_cpus[unit++] = cpu;
    sort_by_node(self->unit_count);
}

static void find_caches(void)
{
    for (topology_domain domain = DOMAIN_L3; domain < DOMAIN_COUNT; domain++)
        sort_by_cache(domain, machine_get()->unit_count);
}

static const group *group_of(unsigned unit, topology_domain domain)
{
    static pthread_once_t nodes = PTHREAD_ONCE_INIT, caches = PTHREAD_ONCE_INIT;
    pthread_once(&nodes, find_nodes);
    if (domain != DOMAIN_NUMA)
        pthread_once(&caches, find_caches);
    return &groups[domain][unit];
}

int topology_group(unsigned unit, topology_domain domain)
{
    const group *own = group_of(unit, domain);
    return is_known[domain] ? own->first : -1;
}

unsigned topology_split(unsigned first, unsigned end)
{
    unsigned middle = (first + end) / 2;
    for (topology_domain domain = 0; domain < DOMAIN_COUNT; domain++) {
        const group *around = group_of(middle, domain);
        bool starts_within = around->first > first, ends_within = around->end < end;
        if (starts_within && (!ends_within || middle - around->first <= around->end - middle))
            return around->first;
        if (ends_within)
            return around->end;
    }
    return middle;
}

// Finding the caches moves CPUs from one unit to another.
static unsigned cpu_of(unsigned unit)
{
    group_of(unit, DOMAIN_L1);
    return unit_cpus[unit];
}

static const group *group_within(unsigned unit, topology_reach reach)
{
    bool by_cache = reach == REACH_CACHE && machine_get()->unit_count > FEWEST_CACHE_SHARERS;
    const group *cache = by_cache ? group_of(unit, DOMAIN_L3) : NULL;
    return cache && cache->end - cache->first >= FEWEST_CACHE_SHARERS ? cache
                                                                      : group_of(unit, DOMAIN_NUMA);
}

void topology_cpus(unsigned unit, topology_reach reach, cpu_mask *cpus)
{
    const machine *self = machine_get();
    *cpus = *machine_cpus();
    group near = {unit, unit + 1};
    if (reach != REACH_CPU || !cpu_mask_has(cpus, cpu_of(unit))) {
        if (self->unit_count < machine_cpu_count() || !cpu_mask_equal(cpus, &self->affinity))
            return;
        near = *group_within(unit, reach);
    }
    if (near.first == 0 && near.end == self->unit_count && reach != REACH_CPU)
        return;
    *cpus = (cpu_mask){0};
    for (unsigned other = near.first; other < near.end; other++)
        cpu_mask_add(cpus, cpu_of(other));
}

bool topology_has_several_nodes(void)
{
    return group_of(0, DOMAIN_NUMA)->end < machine_get()->unit_count;
}

uint64_t topology_cache_bytes(unsigned cpu_count)
{
    char text[LIST_BYTES];
    for (unsigned index = 3; index >= 2; index--) {
        if (!system_file_read(text, sizeof text, CACHE_FOLDER "size", 0U, index))
            continue;
        uint64_t bytes = strtoull(text, NULL, 10) << 10;
        cpu_mask sharers;
        system_file_read(text, sizeof text, CACHE_FOLDER "shared_cpu_list", 0U, index);
        parse_list(text, &sharers);
        if (bytes)
            return bytes * divide_up(cpu_count, max_u64(cpu_mask_count(&sharers), 1));
    }
    return 0;
}
