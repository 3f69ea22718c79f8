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
