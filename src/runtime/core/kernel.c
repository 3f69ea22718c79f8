#include "runtime/core/kernel.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

// Sizes of `local` arguments are clipped to this, so that their sum cannot wrap.
#define ABSURD_LOCAL_BYTES (UINT64_C(1) << 48)

static void destroy(object *self)
{
    cl_kernel kernel = (cl_kernel)self;
    cl_program program = kernel->program;
    lock_acquire(&program->state_lock);
    program->attached_kernels--;
    lock_release(&program->state_lock);
    object_drop(&program->header);
    free(kernel);
}

// With the program's lock held. The object, its slots and its block are one allocation.
static cl_kernel attach(cl_program program, const kernel_signature *signature)
{
    size_t slots_at = sizeof(struct _cl_kernel) + program->target_count * sizeof(kernel_target);
    size_t block_at = slots_at + signature->argument_count * sizeof(kernel_slot);
    cl_kernel kernel = calloc(1, block_at + signature->block_bytes);
    if (!kernel)
        return NULL;
    object_init(&kernel->header, OBJECT_KERNEL, program->header.context, destroy);
    object_hold(&program->header);
    program->attached_kernels++;
    kernel->program = program;
    kernel->signature = signature;
    kernel->slots = (kernel_slot *)((char *)kernel + slots_at);
    kernel->block = (char *)kernel + block_at;
    kernel->unset_count = signature->argument_count;
    return kernel;
}

static bool have_same_arguments(const kernel_signature *left, const kernel_signature *right)
{
    if (left->argument_count != right->argument_count || left->block_bytes != right->block_bytes)
        return false;
    for (uint32_t i = 0; i < left->argument_count; i++) {
        const kernel_argument *a = &left->arguments[i], *b = &right->arguments[i];
        if (a->kind != b->kind || a->size != b->size || a->offset != b->offset ||
            a->access != b->access || strcmp(a->base_type_name, b->base_type_name) != 0)
            return false;
    }
    return true;
}

static cl_int find_signature(cl_program program, const char *name, const kernel_signature **found)
{
    bool is_missing = false;
    *found = NULL;
    for (cl_uint i = 0; i < program->target_count; i++) {
        const unit *executable = program_target_executable(&program->targets[i]);
        if (!executable)
            continue;
        const kernel_signature *signature = binary_find_kernel(executable->binary, name);
        if (!signature || signature_is_block(signature))
            is_missing = true;
        else if (!*found)
            *found = signature;
        else if (!have_same_arguments(*found, signature))
            return CL_INVALID_KERNEL_DEFINITION;
    }
    if (*found)
        return is_missing ? CL_INVALID_KERNEL_DEFINITION : CL_SUCCESS;
    return is_missing ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
}

cl_int kernel_create(cl_program program, const char *name, cl_kernel *created)
{
    const kernel_signature *signature;
    lock_acquire(&program->state_lock);
    cl_int error = find_signature(program, name, &signature);
    cl_kernel kernel = error ? NULL : attach(program, signature);
    for (cl_uint i = 0; kernel && i < program->target_count; i++) {
        unit *executable = program_target_executable(&program->targets[i]);
        if (executable)
            kernel->targets[i] = (kernel_target){executable, unit_find_kernel(executable, name)};
    }
    lock_release(&program->state_lock);
    *created = kernel;
    return error || kernel ? error : CL_OUT_OF_HOST_MEMORY;
}

cl_kernel kernel_clone(cl_kernel original)
{
    cl_program program = original->program;
    const kernel_signature *signature = original->signature;
    lock_acquire(&program->state_lock);
    cl_kernel kernel = attach(program, signature);
    lock_release(&program->state_lock);
    if (!kernel)
        return NULL;
    memcpy(kernel->targets, original->targets, program->target_count * sizeof(kernel_target));
    memcpy(kernel->slots, original->slots, signature->argument_count * sizeof(kernel_slot));
    memcpy(kernel->block, original->block, signature->block_bytes);
    kernel->unset_count = original->unset_count;
    kernel->memory_count = original->memory_count;
    kernel->local_bytes = original->local_bytes;
    kernel->local_extent = original->local_extent;
    return kernel;
}

const kernel_target *kernel_find_target(cl_kernel kernel, cl_device_id device)
{
    for (cl_program program = kernel->program; device; device = device->parent)
        for (cl_uint i = 0; i < program->target_count; i++)
            if (program->targets[i].device == device)
                return kernel->targets[i].variants ? &kernel->targets[i] : NULL;
    return NULL;
}

void kernel_set_bytes(cl_kernel kernel, cl_uint index, const void *bytes, size_t size)
{
    memcpy(kernel->block + kernel->signature->arguments[index].offset, bytes, size);
    kernel->unset_count -= !kernel->slots[index].is_set;
    kernel->slots[index].is_set = true;
}

void kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory, const void *bytes,
                       size_t size)
{
    kernel_set_bytes(kernel, index, bytes, size);
    kernel->memory_count += (memory != NULL) - (kernel->slots[index].memory != NULL);
    kernel->slots[index].memory = memory;
    kernel->slots[index].life = memory ? memory->life : 0;
    kernel->slots[index].is_address = false;
}

void kernel_set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    weft_buffer_argument record = {(void *)pointer, .bytes = pointer ? UINT64_MAX : 0};
    kernel_set_memory(kernel, index, NULL, &record, sizeof record);
    kernel->slots[index].is_address = pointer != NULL;
    kernel->slots[index].reach =
        shared_reach_of(&kernel->header.context->shared, pointer, &kernel->slots[index].reach);
}

void kernel_set_local(cl_kernel kernel, cl_uint index, size_t bytes)
{
    weft_local_argument given = {0, min_u64(bytes, ABSURD_LOCAL_BYTES)};
    kernel_set_bytes(kernel, index, &given, sizeof given);

    kernel->local_bytes = kernel->local_extent = 0;
    for (uint32_t i = 0; i < kernel->signature->argument_count; i++) {
        const kernel_argument *argument = &kernel->signature->arguments[i];
        if (argument->kind != ARGUMENT_LOCAL)
            continue;
        weft_local_argument *each = (weft_local_argument *)(kernel->block + argument->offset);
        each->offset = kernel->local_extent;
        kernel->local_bytes += each->bytes;
        kernel->local_extent += round_up(each->bytes, WEFT_ALIGNMENT);
    }
}
