#include "runtime/core/memory_records.h"

#include <stdlib.h>

enum {
    FIRST_BLOCK_RECORDS = 64, // each further block is twice as large
    MAX_BLOCKS = 32,
};

static struct {
    _Atomic(cl_mem) blocks[MAX_BLOCKS];
    lock guard; // of the rest
    unsigned block_count;
    size_t untouched; // records at the start of the newest block
    // Returned records wait in line, so that a stale handle stays invalid for as long as possible.
    cl_mem oldest, newest;
} records;

static size_t records_in_block(unsigned block)
{
    return (size_t)FIRST_BLOCK_RECORDS << block;
}

static void add_block(void)
{
    unsigned block = records.block_count;
    if (block == MAX_BLOCKS)
        return;
    records.blocks[block] = calloc(records_in_block(block), sizeof(struct _cl_mem));
    if (!records.blocks[block])
        return;
    records.block_count++;
    records.untouched = records_in_block(block);
}

// The line is never emptied, so each step leaves it usable by a forked child.
static cl_mem take_locked(void)
{
    cl_mem oldest = records.oldest;
    if (!records.untouched && oldest && oldest->next_returned) {
        records.oldest = oldest->next_returned;
        return oldest;
    }
    if (!records.untouched)
        add_block();
    return records.untouched ? &records.blocks[records.block_count - 1][--records.untouched] : NULL;
}

cl_mem memory_record_take(void)
{
    lock_acquire(&records.guard);
    cl_mem record = take_locked();
    lock_release(&records.guard);
    return record;
}

void memory_record_return(cl_mem record)
{
    record->next_returned = NULL;
    lock_acquire(&records.guard);
    *(records.newest ? &records.newest->next_returned : &records.oldest) = record;
    records.newest = record;
    lock_release(&records.guard);
}

bool memory_record_exists(const void *pointer)
{
    for (unsigned block = 0; block < MAX_BLOCKS && records.blocks[block]; block++) {
        uintptr_t offset = (uintptr_t)pointer - (uintptr_t)records.blocks[block];
        if (offset < records_in_block(block) * sizeof(struct _cl_mem))
            return offset % sizeof(struct _cl_mem) == 0;
    }
    return false;
}
