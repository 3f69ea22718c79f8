#include "runtime/core/unit.h"

#include <stdlib.h>

unit *unit_create(program_binary *binary)
{
    unit *self = malloc(sizeof *self + binary->kernel_count * sizeof self->kernels[0]);
    if (!self) {
        binary_free(binary);
        return NULL;
    }
    atomic_init(&self->holds, 1);
    self->binary = binary;
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        variants_init(&self->kernels[i], binary, &binary->kernels[i]);
    return self;
}

unit *unit_hold(unit *self)
{
    if (self)
        atomic_fetch_add_explicit(&self->holds, 1, memory_order_relaxed);
    return self;
}

void unit_drop(unit *self)
{
    if (!self || atomic_fetch_sub_explicit(&self->holds, 1, memory_order_acq_rel) != 1)
        return;
    for (uint32_t i = 0; i < self->binary->kernel_count; i++)
        variants_free(&self->kernels[i]);
    binary_free(self->binary);
    free(self);
}

variant_set *unit_find_kernel(unit *self, const char *name)
{
    const kernel_signature *found = binary_find_kernel(self->binary, name);
    return found ? &self->kernels[found - self->binary->kernels] : NULL;
}
