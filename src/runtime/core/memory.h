// Memory objects: buffers, sub-buffers and the storage of images.
//
// Every object is one run of host memory, at one address for its whole life and on every device.
// CL_MEM_USE_HOST_PTR uses the application's memory in place, however it is aligned.
#pragma once

#include "runtime/core/context.h"
#include "runtime/host/lock.h"
#include "runtime/host/pages.h"

enum {
    MEMORY_KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    MEMORY_HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    MEMORY_HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

typedef struct memory_mapping {
    void *pointer;
    bool writes;
} memory_mapping;

struct _cl_mem {
    object header;
    cl_mem_object_type type;
    cl_mem_flags flags; // with those inherited from `parent`
    char *data;
    size_t size;
    cl_mem parent;       // held: the object whose bytes a sub-buffer or an image shares
    size_t offset;       // in `parent`
    struct image *image; // NULL for a buffer; one block from malloc, freed with the object
    cl_mem_properties properties[3]; // as given, with the final zero
    size_t property_length;

    pages storage;
    destructor_list destructors;
    lock mapping_lock;
    memory_mapping *mappings; // as the calls have made them, whether or not their commands have run
    size_t mapping_count, mapping_capacity;
    // As the commands have made them, for reading and for writing: its own, and those of its views.
    atomic_int in_effect[2], in_effect_below[2];

    uint64_t life; // counts the objects that have had this record (see memory_records.h)
    cl_mem next_returned;
};

// Makes an object of zeros or, with CL_MEM_USE_HOST_PTR, one over `host_pointer`. Honouring
// CL_MEM_COPY_HOST_PTR is left to the caller, who knows the pitches. Both constructors return NULL
// when memory runs out.
cl_mem memory_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                     void *host_pointer);
// Makes an object over some of `parent`'s bytes, which inherits the flags that it does not give.
cl_mem memory_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset,
                          size_t size);

static inline bool memory_has_device_address(cl_mem memory)
{
    const cl_mem_properties *properties = (memory->parent ? memory->parent : memory)->properties;
    return properties[0] == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && properties[1];
}

// Records a pointer given out by a map command. Returns false when memory runs out.
bool memory_add_mapping(cl_mem memory, memory_mapping added);
// Finds the mapping by its pointer, and fills in the rest. Returns false if there is none.
bool memory_remove_mapping(cl_mem memory, memory_mapping *removed);
cl_uint memory_mapping_count(cl_mem memory);

// Adds one when a map command takes effect, and minus one for an unmap command.
void memory_count_mapping(cl_mem memory, bool writes, int change);
// Whether such a mapping is in effect for the object, a view of it, or what it is a view of.
bool memory_is_mapped(cl_mem memory, bool for_writing);
