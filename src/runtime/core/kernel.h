// Kernel objects: a function of a program, and the arguments for its next launch.
//
// Arguments are kept as the argument block that compiled code reads, so a launch just copies it.
// As the specification demands, a kernel does not keep the objects that it was given alive.
#pragma once

#include "runtime/core/memory.h"
#include "runtime/core/program.h"

typedef struct kernel_slot {
    bool is_set;
    bool is_address;    // given as a plain pointer
    cl_mem memory;      // of a buffer or image argument, unless that is null
    uint64_t life;      // of `memory` when it was given
    shared_reach reach; // of the latest address, which saves launches a search
} kernel_slot;

// The function as built for one device. Both are NULL if the program was not.
typedef struct kernel_target {
    unit *executable;
    variant_set *variants;
} kernel_target;

struct _cl_kernel {
    object header;
    cl_program program;                // held
    const kernel_signature *signature; // of any device: their arguments are alike
    char *block;
    kernel_slot *slots;
    uint32_t unset_count;
    uint32_t memory_count;   // of the slots that have one
    uint64_t local_bytes;    // that the `local` arguments ask for
    uint64_t local_extent;   // the same with padding
    kernel_target targets[]; // one for each of the program's
};

// Fails with CL_INVALID_PROGRAM_EXECUTABLE, CL_INVALID_KERNEL_NAME, CL_INVALID_KERNEL_DEFINITION
// (the devices' functions differ) or CL_OUT_OF_HOST_MEMORY.
cl_int kernel_create(cl_program program, const char *name, cl_kernel *created);
// Returns NULL when memory runs out.
cl_kernel kernel_clone(cl_kernel original);

// Returns NULL unless the kernel was built for the device, or for one that it is part of.
const kernel_target *kernel_find_target(cl_kernel kernel, cl_device_id device);

// Sets an argument to its bytes in the block, whose layout protocol/signature.h gives.
void kernel_set_bytes(cl_kernel kernel, cl_uint index, const void *bytes, size_t size);
// The same for an argument that refers to `memory`, which may be NULL.
void kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory, const void *bytes,
                       size_t size);
void kernel_set_pointer(cl_kernel kernel, cl_uint index, const void *pointer);
void kernel_set_local(cl_kernel kernel, cl_uint index, size_t bytes);
