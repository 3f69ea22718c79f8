#include "runtime/core/memory.h"

#include "runtime/core/memory_records.h"
#include "runtime/core/storage.h"
#include "runtime/host/fork.h"
#include "runtime/shadow/lifetime.h"

#include <stdlib.h>

static void destroy_memory(object *self)
{
    cl_mem memory = (cl_mem)self;
    if (!memory->parent)
        shadow_note_free(memory->data, memory->size, memory->storage.data != NULL);
    destructors_run(&memory->destructors, memory);
    if (memory->parent)
        object_drop(&memory->parent->header);
    if (memory->storage.data && memory_has_device_address(memory))
        shared_remove_buffer(&memory->header.context->shared, memory->data);
    pages_free(&memory->storage);
    free(memory->mappings);
    free(memory->image);
    memory_record_return(memory);
}

static cl_mem create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, char *data,
                     size_t size)
{
    cl_mem memory = memory_record_take();
    if (!memory)
        return NULL;
    *memory = (struct _cl_mem){
        .type = type, .flags = flags, .data = data, .size = size, .life = memory->life + 1};
    object_init(&memory->header, OBJECT_MEMORY, context, destroy_memory);
    return memory;
}

cl_mem memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                     void *host_pointer)
{
    if (flags & CL_MEM_USE_HOST_PTR) {
        shadow_note_host_data(host_pointer, size);
        return create(context, type, flags, host_pointer, size);
    }

    pages storage;
    if (!storage_allocate(&storage, size, 0, context->devices[0]->workers))
        return NULL;
    cl_mem memory = create(context, type, flags, storage.data, size);
    if (!memory) {
        pages_free(&storage);
        return NULL;
    }
    memory->storage = storage;
    shadow_note_allocation(storage.data, size, true);
    if (flags & CL_MEM_COPY_HOST_PTR)
        shadow_note_host_data(storage.data, size);
    return memory;
}

cl_mem memory_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset,
                          size_t size)
{
    flags |= parent->flags & MEMORY_HOST_POINTER;
    if (!(flags & MEMORY_KERNEL_ACCESS))
        flags |= parent->flags & MEMORY_KERNEL_ACCESS;
    if (!(flags & MEMORY_HOST_ACCESS))
        flags |= parent->flags & MEMORY_HOST_ACCESS;

    cl_mem view = create(parent->header.context, type, flags, parent->data + offset, size);
    if (view) {
        object_hold(&parent->header);
        view->parent = parent;
        view->offset = offset;
    }
    return view;
}

static bool make_room_for_mapping(cl_mem memory)
{
    if (memory->mapping_count < memory->mapping_capacity)
        return true;
    size_t capacity = 2 * memory->mapping_capacity + 2;
    fork_defer();
    memory_mapping *larger = realloc(memory->mappings, capacity * sizeof *larger);
    if (larger) {
        memory->mappings = larger;
        memory->mapping_capacity = capacity;
    }
    fork_allow();
    return larger != NULL;
}

bool memory_add_mapping(cl_mem memory, memory_mapping added)
{
    lock_acquire(&memory->mapping_lock);
    bool has_room = make_room_for_mapping(memory);
    if (has_room)
        memory->mappings[memory->mapping_count++] = added;
    lock_release(&memory->mapping_lock);
    return has_room;
}

bool memory_remove_mapping(cl_mem memory, memory_mapping *removed)
{
    lock_acquire(&memory->mapping_lock);
    size_t end = memory->mapping_count;
    while (end > 0 && memory->mappings[end - 1].pointer != removed->pointer)
        end--;
    if (end > 0) {
        *removed = memory->mappings[end - 1];
        memory->mappings[end - 1] = memory->mappings[--memory->mapping_count];
    }
    lock_release(&memory->mapping_lock);
    return end > 0;
}

cl_uint memory_mapping_count(cl_mem memory)
{
    lock_acquire(&memory->mapping_lock);
    cl_uint count = memory->mapping_count;
    lock_release(&memory->mapping_lock);
    return count;
}

void memory_count_mapping(cl_mem memory, bool writes, int change)
{
    memory->in_effect[writes] += change;
    for (cl_mem above = memory->parent; above; above = above->parent)
        above->in_effect_below[writes] += change;
}

bool memory_is_mapped(cl_mem memory, bool for_writing)
{
    bool is_mapped = memory->in_effect_below[for_writing] > 0;
    for (cl_mem each = memory; each; each = each->parent)
        is_mapped |= each->in_effect[for_writing] > 0;
    return is_mapped;
}
