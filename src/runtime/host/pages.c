#include "runtime/host/pages.h"

#include "base/numbers.h"
#include "weft/launch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    STAGGER_FROM_BYTES = 64 << 10,
    // An odd number of lines' worth, and more than a page, so that neighbours differ in every
    // cache.
    STAGGER_STEP = 41 * WEFT_ALIGNMENT,
    STAGGER_STEPS = 16,
};

// Kernels walk several buffers at the same index. If all began at the same offset in a page, they
// would fight over cache sets, and loads would wait for unrelated stores.
static size_t next_stagger(size_t bytes, size_t alignment)
{
    static atomic_uint count;
    if (bytes < STAGGER_FROM_BYTES)
        return 0;
    size_t stagger = atomic_fetch_add(&count, 1) % STAGGER_STEPS * STAGGER_STEP;
    return round_up(bytes < HUGE_PAGE_BYTES ? stagger % 4096 : stagger, alignment);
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

bool pages_allocate(pages *block, size_t bytes, size_t alignment)
{
    *block = (pages){0};
    if (bytes > PTRDIFF_MAX)
        return false;
    alignment = max_u64(alignment, WEFT_ALIGNMENT);
    size_t stagger = next_stagger(bytes, alignment);
    size_t mapped = bytes >= HUGE_PAGE_BYTES ? round_up(stagger + bytes, getpagesize()) : 0;
    char *base = mapped ? map_huge(mapped) : calloc(1, alignment + stagger + bytes);
    if (!base)
        return false;
    *block = (pages){base + -(uintptr_t)base % alignment + stagger, base, mapped};
    return true;
}

void pages_free(pages *block)
{
    if (block->mapped_bytes)
        munmap(block->base, block->mapped_bytes);
    else
        free(block->base);
    *block = (pages){0};
}
