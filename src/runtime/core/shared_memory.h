// A context's allocations of shared virtual memory and of Intel's unified shared memory.
//
// Kernels can reach any address of the process, so these differ from malloc only in being on
// record: queries can find them, and those that remain go with their context.
#pragma once

#include "runtime/core/device.h"
#include "runtime/host/lock.h"
#include "runtime/host/pages.h"

#include <stdatomic.h>

typedef struct shared_block {
    char *start;
    size_t size;
    cl_unified_shared_memory_type_intel type; // CL_MEM_TYPE_UNKNOWN_INTEL for clSVMAlloc
    cl_mem_alloc_flags_intel flags;
    cl_device_id device;   // one of the context's, or NULL
    bool has_host_atomics; // the host may use them on it while a kernel runs
    cl_mem_flags access;   // CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY, if kernels are so limited
    bool is_freed;
    struct shared_block *next_freed;
    pages storage;
} shared_block;

// All zero is empty.
typedef struct shared_memory {
    lock guard;
    void *tree;
    void *buffers;                     // a second tree, of those with device addresses
    _Atomic uintptr_t lowest, highest; // no block of either has ever reached beyond these
    _Atomic uint64_t frees;
    // With WEFT_CHECK, the blocks that were freed last stay in `tree`, so that nothing else gets
    // their addresses. Only shared_find_owner and shared_list see them.
    shared_block *oldest_freed, *newest_freed;
    size_t freed_count, freed_bytes;
} shared_memory;

// What a search has found, which holds until the next block is freed. All zero is nothing.
typedef struct shared_reach {
    const char *start;
    size_t size;
    uint64_t frees;
    bool has_host_atomics;
} shared_reach;

// `wanted` gives all but the start and the storage. Returns zeroed bytes, or NULL.
void *shared_allocate(shared_memory *heap, shared_block wanted, size_t alignment, team workers);
// Returns false if no block starts there.
bool shared_free(shared_memory *heap, void *start);
// Returns the block that `pointer` points into, or else one of no type with a NULL start.
shared_block shared_find(shared_memory *heap, const void *pointer);
// The same, but the block may also have been freed, or end at `pointer`.
shared_block shared_find_owner(shared_memory *heap, const void *pointer);
// Whether the bytes start in a block and end beyond it.
bool shared_overruns(shared_memory *heap, const void *pointer, size_t size);
void shared_free_all(shared_memory *heap);
// Calls `visit` for each block, freed or not, and each buffer. It must take no lock.
void shared_list(shared_memory *heap, void (*visit)(const shared_block *block, void *data),
                 void *data);

// Puts the bytes of a buffer on record, for shared_search alone. False if memory runs out.
bool shared_add_buffer(shared_memory *heap, char *start, size_t size);
void shared_remove_buffer(shared_memory *heap, char *start);

// Tests that need no lock.
static inline bool shared_is_unused(const shared_memory *heap)
{
    return !atomic_load_explicit(&heap->highest, memory_order_relaxed);
}

static inline bool shared_may_hold(const shared_memory *heap, const void *pointer)
{
    return (uintptr_t)pointer >= atomic_load_explicit(&heap->lowest, memory_order_relaxed) &&
           (uintptr_t)pointer <= atomic_load_explicit(&heap->highest, memory_order_relaxed);
}

// Returns the block or buffer that `pointer` points into or just past.
shared_reach shared_search(shared_memory *heap, const void *pointer);

// The same, with no search if that is still `earlier`.
static inline shared_reach shared_reach_of(shared_memory *heap, const void *pointer,
                                           const shared_reach *earlier)
{
    if ((uintptr_t)pointer - (uintptr_t)earlier->start < earlier->size &&
        earlier->frees == atomic_load_explicit(&heap->frees, memory_order_relaxed))
        return *earlier;
    return shared_may_hold(heap, pointer) ? shared_search(heap, pointer) : (shared_reach){0};
}
