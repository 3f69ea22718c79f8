#include "runtime/host/cgroup.h"

#include "base/numbers.h"
#include "runtime/host/system_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct hierarchy {
    const char *controller; // empty for version 2
    const char *quota, *period;
    const char *memory[2]; // past the second, a process is not killed, but slowed to a crawl
} hierarchy;

static const hierarchy hierarchies[] = {
    {"", .quota = "cpu.max", .memory = {"memory.max", "memory.high"}},
    {"cpu", .quota = "cpu.cfs_quota_us", .period = "cpu.cfs_period_us"},
    {"memory", .memory = {"memory.limit_in_bytes"}},
};

// Reads up to two positive numbers. "max" and "-1", which mean no limit, give zero.
static uint64_t read_numbers(const hierarchy *tree, const char *group, const char *name,
                             uint64_t *second)
{
    char text[64];
    if (!name || !system_file_read(text, sizeof text, "/sys/fs/cgroup/%s%s/%s", tree->controller,
                                   group, name))
        return 0;
    char *rest;
    long long first = strtoll(text, &rest, 10);
    if (second)
        *second = strtoull(rest, NULL, 10);
    return first > 0 ? first : 0;
}

static void apply_group(cgroup_limits *limits, const hierarchy *tree, const char *group)
{
    uint64_t period = 0;
    uint64_t quota = read_numbers(tree, group, tree->quota, &period);
    if (quota && tree->period)
        period = read_numbers(tree, group, tree->period, NULL);
    if (quota && period)
        limits->cpus = min_u64(limits->cpus, divide_up(quota, period));

    for (size_t i = 0; i < COUNT_OF(tree->memory); i++) {
        uint64_t bytes = read_numbers(tree, group, tree->memory[i], NULL);
        if (bytes)
            limits->memory_bytes = min_u64(limits->memory_bytes, bytes);
    }
}

// Every ancestor's limit applies. This also finds a container's own group, which is often mounted
// as the root although /proc gives its full path.
static void apply_ancestors(cgroup_limits *limits, const hierarchy *tree, char *group)
{
    if (strcmp(group, "/") == 0)
        *group = '\0';
    for (;;) {
        apply_group(limits, tree, group);
        char *slash = strrchr(group, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

// A line of /proc/self/cgroup is "number:controller,controller:group".
static void apply_line(cgroup_limits *limits, char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    while (line && controllers) {
        const char *controller = strsep(&controllers, ",");
        for (size_t i = 0; i < COUNT_OF(hierarchies); i++)
            if (strcmp(controller, hierarchies[i].controller) == 0)
                apply_ancestors(limits, &hierarchies[i], line);
    }
}

cgroup_limits cgroup_read_limits(void)
{
    cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    char text[4096];
    system_file_read(text, sizeof text, "/proc/self/cgroup");
    for (char *rest = text; rest;)
        apply_line(&limits, strsep(&rest, "\n"));
    return limits;
}
