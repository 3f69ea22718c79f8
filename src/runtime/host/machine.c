#include "runtime/host/machine.h"

#include "base/numbers.h"
#include "base/settings.h"
#include "isa/host_cpu.h"
#include "runtime/host/affinity.h"
#include "runtime/host/cgroup.h"
#include "runtime/host/lock.h"
#include "runtime/host/system_file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%u/"

enum {
    LIST_BYTES = 4096,
    MAX_CACHES = 8
};

static machine self;
static machine_identity identity;

// The usable CPUs, node by node. Unit i has place i.
static struct place {
    uint16_t cpu, node;
} places[CPU_SETSIZE];
static unsigned place_count;

// The CPUs of this process, which in a forked child need not be those of the machine's units.
static struct {
    lock guard;
    _Atomic uint32_t generation; // the fork_generation that they belong to
    cpu_set_t cpus;
    unsigned count;
} current;

// Reads a list such as "0-3,8".
static void parse_list(char *text, cpu_set_t *set)
{
    CPU_ZERO(set);
    while (*text >= '0' && *text <= '9') {
        unsigned long first = strtoul(text, &text, 10);
        unsigned long last = *text == '-' ? strtoul(text + 1, &text, 10) : first;
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, set);
        text += *text == ',';
    }
}

static void place_cpus(const cpu_set_t *cpus, unsigned node, cpu_set_t *unplaced)
{
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, cpus) && CPU_ISSET(cpu, unplaced)) {
            places[place_count++] = (struct place){cpu, node};
            CPU_CLR(cpu, unplaced);
        }
    }
}

static void find_places(void)
{
    char list[LIST_BYTES];
    cpu_set_t nodes, cpus, unplaced = self.affinity;
    system_file_read(list, sizeof list, "/sys/devices/system/node/online");
    parse_list(list, &nodes);
    for (unsigned node = 0; CPU_COUNT(&nodes) > 1 && node < CPU_SETSIZE; node++) {
        if (!CPU_ISSET(node, &nodes))
            continue;
        system_file_read(list, sizeof list, "/sys/devices/system/node/node%u/cpulist", node);
        parse_list(list, &cpus);
        place_cpus(&cpus, node, &unplaced);
    }
    place_cpus(&self.affinity, 0, &unplaced);
}

static uint64_t configured(int name, uint64_t otherwise)
{
    long value = sysconf(name);
    return value > 0 ? (uint64_t)value : otherwise;
}

// The last-level caches of the usable CPUs together. The C library would give a whole socket's.
static uint64_t read_cache_bytes(void)
{
    char text[LIST_BYTES];
    for (unsigned index = 3; index >= 2; index--) {
        if (!system_file_read(text, sizeof text, CPU_FOLDER "cache/index%u/size", 0U, index))
            continue;
        uint64_t bytes = strtoull(text, NULL, 10) << 10;
        cpu_set_t sharers;
        system_file_read(text, sizeof text, CPU_FOLDER "cache/index%u/shared_cpu_list", 0U, index);
        parse_list(text, &sharers);
        if (bytes)
            return bytes * divide_up(self.unit_count, max_u64(CPU_COUNT(&sharers), 1));
    }
    return configured(_SC_LEVEL3_CACHE_SIZE, 8 << 20);
}

static void examine_machine(void)
{
    affinity_read(&self.affinity);
    affinity_add_openmp_places(&self.affinity);
    current.cpus = self.affinity;
    current.count = CPU_COUNT(&current.cpus);
    current.generation = fork_generation();
    cgroup_limits limits = cgroup_read_limits();
    uint64_t threads = settings_get()->threads;
    self.unit_count = min_u64(CPU_COUNT(&self.affinity), limits.cpus);
    if (threads)
        self.unit_count = min_u64(self.unit_count, threads);
    self.memory_bytes =
        min_u64(configured(_SC_PHYS_PAGES, 1 << 18) * getpagesize(), limits.memory_bytes);
    self.cache_bytes = read_cache_bytes();
    self.cache_line_bytes = configured(_SC_LEVEL1_DCACHE_LINESIZE, 64);
    self.vector_bytes = host_cpu_get()->set->vector_bytes;
}

const machine *machine_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_machine);
    return &self;
}

const cpu_set_t *machine_cpus(void)
{
    machine_get();
    if (current.generation == fork_generation())
        return &current.cpus;
    lock_acquire(&current.guard);
    if (current.generation != fork_generation()) {
        affinity_read(&current.cpus);
        current.count = CPU_COUNT(&current.cpus);
        current.generation = fork_generation();
    }
    lock_release(&current.guard);
    return &current.cpus;
}

unsigned machine_cpu_count(void)
{
    machine_cpus();
    return current.count;
}

static const struct place *place_of(unsigned unit)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    machine_get();
    pthread_once(&once, find_places);
    return &places[unit];
}

// Names a cache by the first CPU that shares it.
static int find_cache(unsigned cpu, int level)
{
    char text[32];
    for (unsigned index = 0; index < MAX_CACHES; index++) {
        if (!system_file_read(text, sizeof text, CPU_FOLDER "cache/index%u/level", cpu, index))
            break;
        if (text[0] == '0' + level &&
            system_file_read(text, sizeof text, CPU_FOLDER "cache/index%u/shared_cpu_list", cpu,
                             index))
            return (int)strtol(text, NULL, 10);
    }
    return -1;
}

int machine_unit_domain(unsigned unit, machine_domain domain)
{
    const struct place *place = place_of(unit);
    return domain == DOMAIN_NUMA ? place->node : find_cache(place->cpu, DOMAIN_COUNT - domain);
}

void machine_unit_cpus(unsigned unit, bool bound, cpu_set_t *cpus)
{
    const struct place *own = place_of(unit);
    *cpus = *machine_cpus();
    if (bound && CPU_ISSET(own->cpu, cpus)) {
        CPU_ZERO(cpus);
        CPU_SET(own->cpu, cpus);
        return;
    }
    // A process with a share of a larger machine cannot know which nodes the others are using.
    if (self.unit_count < place_count || !CPU_EQUAL(cpus, &self.affinity))
        return;
    for (unsigned i = 0; i < place_count; i++)
        if (places[i].node != own->node)
            CPU_CLR(places[i].cpu, cpus);
}

// Returns the rest of the line "key : value".
static const char *find_value(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static void examine_identity(void)
{
    char text[1024];
    system_file_read(text, sizeof text, "/proc/cpuinfo");
    identity.vendor_id = host_cpu_identify(identity.name, sizeof identity.name);
    identity.megahertz = strtoul(find_value(text, "cpu MHz"), NULL, 10);
    if (system_file_read(text, sizeof text, CPU_FOLDER "cpufreq/cpuinfo_max_freq", 0U))
        identity.megahertz = strtoul(text, NULL, 10) / 1000;
}

const machine_identity *machine_get_identity(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_identity);
    return &identity;
}
