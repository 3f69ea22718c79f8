#include "runtime/host/pages.h"

#include "base/numbers.h"
#include "runtime/host/topology.h"
#include "weft/launch.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    STAGGER_FROM_BYTES = 64 << 10,
    // An odd number of lines' worth, and more than a page, so that neighbours differ in every
    // cache.
    STAGGER_STEP = 41 * WEFT_ALIGNMENT,
    STAGGER_STEPS = 16,
    HEAP_STAGGER_PERIOD = 4096,
    SMALL_BYTES = 16 << 10, // beside less than this, the margins would be a burden
    SPARE_COUNT = 4,
    MIN_SPARE_BYTES = 128 << 10, // from here on, malloc gives memory back to the system
    MAX_SPARE_BYTES = 16 << 20,
};

// Kernels walk several buffers at the same index. If all began at the same offset in a page, they
// would fight over cache sets, and loads would wait for unrelated stores.
static size_t next_stagger(size_t bytes, size_t alignment)
{
    static atomic_uint count;
    if (bytes < STAGGER_FROM_BYTES)
        return 0;
    // Never zero for a mapped block, whose margin lies in it.
    size_t stagger = (1 + atomic_fetch_add(&count, 1) % STAGGER_STEPS) * STAGGER_STEP;
    return round_up(bytes < HUGE_PAGE_BYTES ? stagger % HEAP_STAGGER_PERIOD : stagger, alignment);
}

static char *map_huge(size_t bytes)
{
    char *area = mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)area % HUGE_PAGE_BYTES;
    if (before)
        munmap(area, before);
    munmap(area + before + bytes, HUGE_PAGE_BYTES - before);
    madvise(area + before, bytes, MADV_HUGEPAGE);
    return area + before;
}

// Many programs make and release a buffer for each operation. Clearing one that is still mapped
// takes a fraction of the time of its page faults. A spare block begins with its size.
typedef struct shelf {
    _Atomic(size_t *) spares[SPARE_COUNT];
} shelf;

static shelf mapped_shelf, heap_shelf;

static void put_spare(shelf *kept, unsigned slot, size_t *block)
{
    size_t *displaced = atomic_exchange(&kept->spares[slot], block);
    if (kept == &heap_shelf)
        free(displaced);
    else if (displaced)
        munmap(displaced, *displaced);
}

static void keep_spare(shelf *kept, size_t *block, size_t bytes)
{
    static atomic_uint evictions;
    *block = bytes;
    for (unsigned slot = 0; slot < SPARE_COUNT; slot++)
        if (atomic_compare_exchange_strong(&kept->spares[slot], &(size_t *){NULL}, block))
            return;
    put_spare(kept, atomic_fetch_add(&evictions, 1) % SPARE_COUNT, block);
}

// Only the thread that has taken a block out may read its size.
static size_t *take_spare(shelf *kept, size_t bytes)
{
    for (unsigned slot = 0; slot < SPARE_COUNT; slot++) {
        size_t *block = atomic_exchange(&kept->spares[slot], NULL);
        if (block && *block >= bytes && *block <= bytes + bytes / 2)
            return block;
        if (block)
            put_spare(kept, slot, block);
    }
    return NULL;
}

void pages_drop_spares(void)
{
    for (unsigned slot = 0; slot < SPARE_COUNT; slot++) {
        put_spare(&mapped_shelf, slot, NULL);
        put_spare(&heap_shelf, slot, NULL);
    }
}

// With room for any stagger, one block suits all buffers of a size.
static size_t mapped_size(size_t bytes, size_t stagger)
{
    size_t room = max_u64(stagger, STAGGER_STEPS * STAGGER_STEP) + PAGES_MARGIN_BYTES;
    return round_up(room + bytes, getpagesize());
}

static bool allocate_mapped(pages *block, size_t bytes, size_t stagger)
{
    size_t mapped = mapped_size(bytes, stagger);
    char *base = map_huge(mapped);
    if (base)
        *block = (pages){base + stagger, base, mapped};
    return base != NULL;
}

static char *align_up(char *pointer, size_t alignment)
{
    return pointer + -(uintptr_t)pointer % alignment;
}

// With room for any stagger, as above.
static size_t heap_size(size_t bytes, size_t alignment)
{
    size_t room = bytes < STAGGER_FROM_BYTES ? 0 : max_u64(alignment, HEAP_STAGGER_PERIOD);
    return alignment + room + bytes + 2 * PAGES_MARGIN_BYTES;
}

static pages on_heap(void *base, size_t alignment, size_t stagger)
{
    return (pages){align_up((char *)base + PAGES_MARGIN_BYTES, alignment) + stagger, base, 0};
}

static bool allocate_on_heap(pages *block, size_t bytes, size_t alignment, size_t stagger)
{
    char *base = calloc(1, heap_size(bytes, alignment));
    if (base)
        *block = on_heap(base, alignment, stagger);
    return base != NULL;
}

bool pages_recycle(pages *block, size_t bytes, size_t alignment)
{
    if (bytes < MIN_SPARE_BYTES || bytes > MAX_SPARE_BYTES)
        return false;
    alignment = max_u64(alignment, WEFT_ALIGNMENT);
    size_t stagger = next_stagger(bytes, alignment);
    bool is_mapped = bytes >= HUGE_PAGE_BYTES;
    size_t *spare = is_mapped ? take_spare(&mapped_shelf, mapped_size(bytes, stagger))
                              : take_spare(&heap_shelf, heap_size(bytes, alignment));
    if (spare)
        *block = is_mapped ? (pages){(char *)spare + stagger, spare, *spare}
                           : on_heap(spare, alignment, stagger);
    return spare != NULL;
}

// A margin takes no memory of its own where it lies in a page that the block is in.
static bool allocate_small(pages *block, size_t bytes, size_t alignment)
{
    char *base = calloc(1, alignment + bytes);
    if (!base)
        return false;
    *block = (pages){align_up(base, alignment), base, 0};
    uintptr_t page = getpagesize(), start = (uintptr_t)base, data = (uintptr_t)block->data;
    if (data - PAGES_MARGIN_BYTES >= (start & -page) &&
        data + bytes + PAGES_MARGIN_BYTES <= round_up(start + alignment + bytes, page))
        return true;
    // If it were freed, the heap would offer the same place for the next block.
    size_t larger = alignment + bytes + 2 * PAGES_MARGIN_BYTES;
    base = realloc(block->base, larger);
    if (!base) {
        pages_free(block);
        return false;
    }
    memset(base, 0, larger);
    *block = (pages){align_up(base + PAGES_MARGIN_BYTES, alignment), base, 0};
    return true;
}

bool pages_allocate(pages *block, size_t bytes, size_t alignment)
{
    *block = (pages){0};
    if (bytes > PTRDIFF_MAX)
        return false;
    alignment = max_u64(alignment, WEFT_ALIGNMENT);
    size_t stagger = next_stagger(bytes, alignment);
    if (bytes >= HUGE_PAGE_BYTES)
        return allocate_mapped(block, bytes, stagger);
    return bytes < SMALL_BYTES ? allocate_small(block, bytes, alignment)
                               : allocate_on_heap(block, bytes, alignment, stagger);
}

void pages_free(pages *block)
{
    size_t bytes = block->mapped_bytes ? block->mapped_bytes : malloc_usable_size(block->base);
    // A spare would keep the nodes of its last users. New pages go to those of their first.
    if (bytes >= MIN_SPARE_BYTES && bytes <= MAX_SPARE_BYTES && !topology_has_several_nodes())
        keep_spare(block->mapped_bytes ? &mapped_shelf : &heap_shelf, block->base, bytes);
    else if (block->mapped_bytes)
        munmap(block->base, block->mapped_bytes);
    else
        free(block->base);
    *block = (pages){0};
}
