#include "isa/detect.h"

#include "base/numbers.h"
#include "isa/aarch64/sets.h"

#include <stdio.h>
#include <sys/auxv.h>

static const struct {
    const char *name;
    unsigned long bit;
} features[] = {
    {"lse", HWCAP_ATOMICS},  {"rcpc", HWCAP_LRCPC},      {"fullfp16", HWCAP_ASIMDHP},
    {"rdm", HWCAP_ASIMDRDM}, {"dotprod", HWCAP_ASIMDDP},
};

void detect_cpu(detected_cpu *found)
{
    for (size_t i = 0; i < COUNT_OF(features); i++)
        found->features[i] =
            (struct detected_feature){features[i].name, getauxval(AT_HWCAP) & features[i].bit};
    found->set = &architecture_aarch64.sets[SET_NEON];
    found->model = found->set->model;
}

unsigned host_cpu_identify(char *name, size_t size)
{
    snprintf(name, size, "AArch64 CPU");
    return 0x13b5;
}
