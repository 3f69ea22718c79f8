#include "runtime/host/machine.h"

#include "base/numbers.h"
#include "base/settings.h"
#include "isa/host_cpu.h"
#include "runtime/host/affinity.h"
#include "runtime/host/cgroup.h"
#include "runtime/host/lock.h"
#include "runtime/host/system_file.h"
#include "runtime/host/topology.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%u/"

static machine self;
static machine_identity identity;

// The CPUs of this process, which in a forked child need not be those of the machine's units.
static struct {
    lock guard;
    _Atomic uint32_t generation; // the fork_generation that they belong to
    cpu_mask cpus;
    unsigned count;
} current;

static uint64_t configured(int name, uint64_t otherwise)
{
    long value = sysconf(name);
    return value > 0 ? (uint64_t)value : otherwise;
}

static void examine_machine(void)
{
    affinity_read(&self.affinity);
    affinity_add_openmp_places(&self.affinity);
    current.cpus = self.affinity;
    current.count = cpu_mask_count(&current.cpus);
    current.generation = fork_generation();
    cgroup_limits limits = cgroup_read_limits();
    uint64_t threads = settings_get()->threads;
    self.unit_count = min_u64(min_u64(current.count, MACHINE_MAX_UNITS), limits.cpus);
    if (threads)
        self.unit_count = min_u64(self.unit_count, threads);
    self.memory_bytes =
        min_u64(configured(_SC_PHYS_PAGES, 1 << 18) * getpagesize(), limits.memory_bytes);
    self.cache_bytes = topology_cache_bytes(self.unit_count);
    if (!self.cache_bytes)
        self.cache_bytes = configured(_SC_LEVEL3_CACHE_SIZE, 8 << 20);
    self.cache_line_bytes = configured(_SC_LEVEL1_DCACHE_LINESIZE, 64);
    self.vector_bytes = host_cpu_get()->set->vector_bytes;
}

const machine *machine_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_machine);
    return &self;
}

const cpu_mask *machine_cpus(void)
{
    machine_get();
    if (current.generation == fork_generation())
        return &current.cpus;
    lock_acquire(&current.guard);
    if (current.generation != fork_generation()) {
        affinity_read(&current.cpus);
        current.count = cpu_mask_count(&current.cpus);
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
