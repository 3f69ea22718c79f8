#include "runtime/reference/shadow.h"

#include "base/numbers.h"

#include <stdlib.h>

enum {
    PAGE_BYTES = 4096,
    WORD_BYTES = 4
};

typedef struct shadow_page {
    uintptr_t number;
    unsigned granule; // bytes to a record; zero in a free slot
    uint64_t *records[SHADOW_KINDS];
} shadow_page;

static shadow_page *slot_for(const shadow *memory, uintptr_t number)
{
    for (size_t i = number * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        shadow_page *page = &memory->pages[i & (memory->capacity - 1)];
        if (!page->granule || page->number == number)
            return page;
    }
}

static bool grow(shadow *memory)
{
    shadow larger = {.count = memory->count, .capacity = max_u64(2 * memory->capacity, 64)};
    larger.pages = calloc(larger.capacity, sizeof *larger.pages);
    if (!larger.pages)
        return false;
    for (size_t i = 0; i < memory->capacity; i++)
        if (memory->pages[i].granule)
            *slot_for(&larger, memory->pages[i].number) = memory->pages[i];
    free(memory->pages);
    *memory = larger;
    return true;
}

static bool split_words(shadow_page *page)
{
    for (unsigned kind = 0; kind < SHADOW_KINDS; kind++) {
        if (!page->records[kind])
            continue;
        uint64_t *records = realloc(page->records[kind], PAGE_BYTES * sizeof *records);
        if (!records)
            return false;
        for (size_t i = PAGE_BYTES; i-- > 0;)
            records[i] = records[i / WORD_BYTES];
        page->records[kind] = records;
    }
    page->granule = 1;
    return true;
}

bool shadow_find(shadow *memory, uintptr_t address, size_t bytes, unsigned kind, shadow_run *run)
{
    if (2 * memory->count >= memory->capacity && !grow(memory))
        return false;
    shadow_page *page = slot_for(memory, address / PAGE_BYTES);
    if (!page->granule) {
        *page = (shadow_page){.number = address / PAGE_BYTES, .granule = WORD_BYTES};
        memory->count++;
    }
    size_t offset = address % PAGE_BYTES;
    run->bytes = min_u64(bytes, PAGE_BYTES - offset);
    if ((offset | run->bytes) % page->granule && !split_words(page))
        return false;
    if (!page->records[kind])
        page->records[kind] = calloc(PAGE_BYTES / page->granule, sizeof(uint64_t));
    run->count = run->bytes / page->granule;
    for (unsigned each = 0; each < SHADOW_KINDS; each++)
        run->records[each] =
            page->records[each] ? page->records[each] + offset / page->granule : NULL;
    return page->records[kind] != NULL;
}

void shadow_free(shadow *memory)
{
    for (size_t i = 0; i < memory->capacity; i++)
        for (unsigned kind = 0; kind < SHADOW_KINDS; kind++)
            free(memory->pages[i].records[kind]);
    free(memory->pages);
}
