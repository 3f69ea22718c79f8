#include "machine.h"

#include "runtime/host/affinity.h"
#include "runtime/host/system_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static unsigned cpu_count, node_count, cache_count;

void machine_pretend(unsigned cpus, unsigned nodes, unsigned caches)
{
    cpu_count = cpus;
    node_count = nodes;
    cache_count = caches;
}

void affinity_read(cpu_mask *cpus)
{
    *cpus = (cpu_mask){0};
    for (unsigned cpu = 0; cpu < cpu_count; cpu++)
        cpu_mask_add(cpus, cpu);
}

void affinity_add_openmp_places(cpu_mask *cpus)
{
    (void)cpus;
}

static void list_every(char *text, size_t capacity, unsigned member, unsigned step)
{
    for (unsigned cpu = member % step, length = 0; cpu < cpu_count; cpu += step)
        length += snprintf(text + length, capacity - length, "%u,", cpu);
}

bool system_file_read(char *text, size_t capacity, const char *format, ...)
{
    va_list numbers;
    va_start(numbers, format);
    *text = '\0';
    if (strstr(format, "node/online"))
        snprintf(text, capacity, "0-%u", node_count - 1);
    else if (strstr(format, "/cpulist"))
        list_every(text, capacity, va_arg(numbers, unsigned), node_count);
    else if (strstr(format, "/level"))
        snprintf(text, capacity, "3");
    else if (strstr(format, "/shared_cpu_list"))
        list_every(text, capacity, va_arg(numbers, unsigned), cache_count);
    va_end(numbers);
    return *text;
}
