#include "runtime/core/unit.h"

#include <stdlib.h>

static void destroy(variant_owner *owner)
{
    unit *self = (unit *)owner;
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

unit *unit_create(program_binary *binary, uint32_t context_flags)
{
    binary_add_flags(&binary, context_flags);
    unit *self =
        binary ? malloc(sizeof *self + binary->kernel_count * sizeof self->kernels[0]) : NULL;
    if (!self) {
        binary_free(binary);
        return NULL;
    }
    self->owner = (variant_owner){.holds = 1, .destroy = destroy};
    self->binary = binary;
    self->copies_lock = (lock){0};
    self->copies = NULL;
    variants_init(&self->constructor, &self->owner, binary, &variables_constructor);
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        variants_init(&self->kernels[i], &self->owner, binary, &binary->kernels[i]);
    return self;
}

unit *unit_hold(unit *self)
{
    if (self)
        variant_owner_hold(&self->owner);
    return self;
}

void unit_drop(unit *self)
{
    if (self)
        variant_owner_drop(&self->owner);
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
