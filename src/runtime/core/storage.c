#include "runtime/core/storage.h"

#include "runtime/pool/pool.h"

#include <string.h>

enum {
    GRAIN_BYTES = 128 << 10
};

static void clear_bytes(void *data, void *memory, uint64_t first, uint64_t end)
{
    (void)memory;
    memset((char *)data + first, 0, end - first);
}

bool storage_allocate(pages *block, size_t bytes, size_t alignment, team workers)
{
    if (!pages_recycle(block, bytes, alignment))
        return pages_allocate(block, bytes, alignment);
    pool_range range = {.count = bytes + 2 * PAGES_MARGIN_BYTES,
                        .grain = GRAIN_BYTES,
                        .run = clear_bytes,
                        .data = block->data - PAGES_MARGIN_BYTES};
    pool_lane lane = {.workers = workers};
    return pool_run_range(&(pool_task){.lane = &lane, .name = "clear memory"}, &range);
}
