#include "isa/sets.h"

#include "base/numbers.h"

#include <string.h>

static const architecture *const architectures[] = {&architecture_x86_64, &architecture_aarch64};

const instruction_set *instruction_set_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        for (size_t j = 0; j < architectures[i]->set_count; j++) {
            const instruction_set *set = &architectures[i]->sets[j];
            if (strlen(set->name) == length && strncmp(set->name, name, length) == 0)
                return set;
        }
    return NULL;
}

const cpu_core *cpu_core_find(const char *model)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        for (size_t j = 0; j < architectures[i]->core_count; j++)
            if (strcmp(architectures[i]->cores[j].model, model) == 0)
                return &architectures[i]->cores[j];
    return NULL;
}
