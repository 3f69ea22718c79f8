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
    self->copies_lock = (lock){0};
    self->copies = NULL;
    variants_init(&self->constructor, binary, &variables_constructor);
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
    variants_free(&self->constructor);
    for (variable_copy *copy = self->copies, *next; copy; copy = next) {
        next = copy->next;
        pages_free(&copy->memory);
        free(copy);
    }
    binary_free(self->binary);
    free(self);
}

static variable_copy *add_copy(unit *self, cl_device_id device)
{
    const variable_block *variables = &self->binary->variables;
    variable_copy *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (variable_copy){.next = self->copies, .device = device};
    if (!pages_allocate(&copy->memory, variables->bytes, VARIABLES_ALIGNMENT)) {
        free(copy);
        return NULL;
    }
    variables_initialise(variables, copy->memory.data);
    return self->copies = copy;
}

variable_copy *unit_variables(unit *self, cl_device_id device)
{
    lock_acquire(&self->copies_lock);
    variable_copy *copy = self->copies;
    while (copy && copy->device != device)
        copy = copy->next;
    if (!copy)
        copy = add_copy(self, device);
    lock_release(&self->copies_lock);
    return copy;
}

variant_set *unit_find_kernel(unit *self, const char *name)
{
    const kernel_signature *found = binary_find_kernel(self->binary, name);
    return found ? &self->kernels[found - self->binary->kernels] : NULL;
}
