#include "isa/host_cpu.h"

#include "isa/detect.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static host_cpu host;

static void list_features(const detected_cpu *found, char sign, bool present)
{
    for (const struct detected_feature *each = found->features; each->name; each++) {
        size_t used = strlen(host.description);
        if (each->present == present)
            snprintf(host.description + used, sizeof host.description - used, "%c%s,", sign,
                     each->name);
    }
}

static void examine_cpu(void)
{
    detected_cpu found = {0};
    detect_cpu(&found);
    host.set = found.set;
    snprintf(host.description, sizeof host.description, "%s %s ", found.set->name, found.model);
    // In this order, since switching one on also switches on those that it builds upon.
    list_features(&found, '+', true);
    list_features(&found, '-', false);
    host.description[strlen(host.description) - 1] = '\0';
}

const host_cpu *host_cpu_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_cpu);
    return &host;
}

bool host_cpu_runs(const char *name)
{
    const instruction_set *set = instruction_set_find(name, strlen(name)),
                          *own = host_cpu_get()->set;
    return set && set->architecture == own->architecture &&
           (set == own || (set < own && !set->vscale));
}
