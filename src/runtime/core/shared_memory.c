#include "runtime/core/shared_memory.h"

#include "base/settings.h"
#include "runtime/core/storage.h"
#include "runtime/host/fork.h"
#include "runtime/shadow/lifetime.h"

#include <search.h>
#include <stdlib.h>

enum {
    MOST_FREED_BLOCKS = 1024,
    MOST_FREED_BYTES = 256 << 20, // besides those of the latest block
};

// Blocks that overlap are equal, so a block of one byte finds the one that contains it.
static int compare_blocks(const void *left, const void *right)
{
    const shared_block *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    if (a_start < b_start)
        return b_start - a_start < a->size ? 0 : -1;
    return a_start - b_start < b->size ? 0 : 1;
}

static void free_block(void *data)
{
    shared_block *block = data;
    if (block->storage.data)
        shadow_note_free(block->start, block->size, block->type == CL_MEM_TYPE_DEVICE_INTEL);
    pages_free(&block->storage);
    free(block);
}

static shared_block *find_even_freed(void *const *tree, const void *pointer)
{
    shared_block key = {.start = (char *)pointer, .size = 1};
    shared_block **node = tfind(&key, tree, compare_blocks);
    return node ? *node : NULL;
}

static shared_block *find_in(void *const *tree, const void *pointer)
{
    shared_block *block = find_even_freed(tree, pointer);
    return block && !block->is_freed ? block : NULL;
}

static bool add_to(shared_memory *heap, void **tree, shared_block *block)
{
    uintptr_t start = (uintptr_t)block->start;
    lock_acquire(&heap->guard);
    fork_defer();
    bool added = tsearch(block, tree, compare_blocks);
    fork_allow();
    if (!heap->lowest || start < heap->lowest)
        heap->lowest = start;
    if (start + block->size > heap->highest)
        heap->highest = start + block->size;
    lock_release(&heap->guard);
    return added;
}

// Returns the list of the blocks that must go to make room.
static shared_block *keep_freed(shared_memory *heap, shared_block *block)
{
    shared_block *leaving = NULL;
    while (heap->freed_count == MOST_FREED_BLOCKS || heap->freed_bytes > MOST_FREED_BYTES) {
        shared_block *oldest = heap->oldest_freed;
        heap->oldest_freed = oldest->next_freed;
        heap->freed_count--;
        heap->freed_bytes -= oldest->size;
        oldest->next_freed = leaving;
        leaving = oldest;
    }
    block->is_freed = true;
    *(heap->freed_count++ ? &heap->newest_freed->next_freed : &heap->oldest_freed) = block;
    heap->newest_freed = block;
    heap->freed_bytes += block->size;
    return leaving;
}

static bool free_from(shared_memory *heap, void **tree, void *start)
{
    lock_acquire(&heap->guard);
    shared_block *block = find_in(tree, start);
    bool found = block && block->start == start;
    heap->frees += found;
    shared_block *leaving = found ? block : NULL;
    fork_defer();
    if (found && block->storage.data && settings_get()->check)
        leaving = keep_freed(heap, block);
    for (block = leaving; block; block = block->next_freed)
        tdelete(block, tree, compare_blocks);
    fork_allow();
    lock_release(&heap->guard);
    for (block = leaving; block; block = leaving) {
        leaving = block->next_freed;
        free_block(block);
    }
    return found;
}

void *shared_allocate(shared_memory *heap, shared_block wanted, size_t alignment, team workers)
{
    shared_block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = wanted;
    if (storage_allocate(&block->storage, block->size, alignment, workers)) {
        block->start = block->storage.data;
        shadow_note_allocation(block->start, block->size, block->type == CL_MEM_TYPE_DEVICE_INTEL);
        if (add_to(heap, &heap->tree, block))
            return block->start;
    }
    free_block(block);
    return NULL;
}

bool shared_free(shared_memory *heap, void *start)
{
    return free_from(heap, &heap->tree, start);
}

bool shared_add_buffer(shared_memory *heap, char *start, size_t size)
{
    shared_block *block = malloc(sizeof *block);
    if (!block)
        return false;
    *block = (shared_block){.start = start, .size = size};
    bool added = add_to(heap, &heap->buffers, block);
    if (!added)
        free(block);
    return added;
}

void shared_remove_buffer(shared_memory *heap, char *start)
{
    free_from(heap, &heap->buffers, start);
}

// No block starts where another ends: each is followed by padding of its own.
shared_reach shared_search(shared_memory *heap, const void *pointer)
{
    lock_acquire(&heap->guard);
    const shared_block *block = NULL;
    for (unsigned back = 0; !block && back < 2; back++) {
        block = find_in(&heap->tree, (const char *)pointer - back);
        if (!block)
            block = find_in(&heap->buffers, (const char *)pointer - back);
    }
    shared_reach found = {0};
    if (block)
        found = (shared_reach){block->start, block->size, heap->frees, block->has_host_atomics};
    lock_release(&heap->guard);
    return found;
}

shared_block shared_find(shared_memory *heap, const void *pointer)
{
    lock_acquire(&heap->guard);
    const shared_block *block = find_in(&heap->tree, pointer);
    shared_block copy = block ? *block : (shared_block){.type = CL_MEM_TYPE_UNKNOWN_INTEL};
    lock_release(&heap->guard);
    return copy;
}

shared_block shared_find_owner(shared_memory *heap, const void *pointer)
{
    lock_acquire(&heap->guard);
    const shared_block *block = find_even_freed(&heap->tree, pointer);
    if (!block)
        block = find_even_freed(&heap->tree, (const char *)pointer - 1);
    shared_block copy = block ? *block : (shared_block){0};
    lock_release(&heap->guard);
    return copy;
}

bool shared_overruns(shared_memory *heap, const void *pointer, size_t size)
{
    shared_block block = shared_find(heap, pointer);
    return block.start && size > block.size - ((const char *)pointer - block.start);
}

void shared_free_all(shared_memory *heap)
{
    tdestroy(heap->tree, free_block);
}

// twalk passes on no data of the caller's.
static _Thread_local struct {
    void (*visit)(const shared_block *block, void *data);
    void *data;
} listing;

static void list_node(const void *node, VISIT order, int depth)
{
    (void)depth;
    if (order == postorder || order == leaf)
        listing.visit(*(shared_block *const *)node, listing.data);
}

void shared_list(shared_memory *heap, void (*visit)(const shared_block *block, void *data),
                 void *data)
{
    listing.visit = visit;
    listing.data = data;
    lock_acquire(&heap->guard);
    twalk(heap->tree, list_node);
    twalk(heap->buffers, list_node);
    lock_release(&heap->guard);
}
