#include "runtime/core/unit.h"

#include "runtime/host/pages.h"

#include <stdlib.h>

typedef struct instance {
    struct instance *next;
    cl_device_id device;
    pages memory;
} instance;

unit *unit_create(program_binary *binary)
{
    unit *self = malloc(sizeof *self + binary->kernel_count * sizeof self->kernels[0]);
    if (!self) {
        binary_free(binary);
        return NULL;
    }
    atomic_init(&self->holds, 1);
    self->binary = binary;
    self->instances_lock = (lock){0};
    self->instances = NULL;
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
    for (instance *copy = self->instances, *next; copy; copy = next) {
        next = copy->next;
        pages_free(&copy->memory);
        free(copy);
    }
    binary_free(self->binary);
    free(self);
}

static instance *add_instance(unit *self, cl_device_id device)
{
    const variable_block *variables = &self->binary->variables;
    instance *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (instance){.next = self->instances, .device = device};
    if (!pages_allocate(&copy->memory, variables->bytes, VARIABLES_ALIGNMENT)) {
        free(copy);
        return NULL;
    }
    variables_initialise(variables, copy->memory.data);
    return self->instances = copy;
}

void *unit_variables(unit *self, cl_device_id device)
{
    lock_acquire(&self->instances_lock);
    instance *copy = self->instances;
    while (copy && copy->device != device)
        copy = copy->next;
    if (!copy)
        copy = add_instance(self, device);
    lock_release(&self->instances_lock);
    return copy ? copy->memory.data : NULL;
}

variant_set *unit_find_kernel(unit *self, const char *name)
{
    const kernel_signature *found = binary_find_kernel(self->binary, name);
    return found ? &self->kernels[found - self->binary->kernels] : NULL;
}
