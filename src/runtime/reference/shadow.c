#include "runtime/reference/shadow.h"

#include "runtime/shadow/unwritten.h"

#include <stdlib.h>

enum {
    FIRST_BUCKETS = 1024
};

struct shadow shadow;

void *shadow_allocate(size_t bytes)
{
    void *block = shadow.exhausted ? NULL : calloc(1, bytes);
    shadow.exhausted |= !block;
    return block;
}

static void insert(shadow_page *page)
{
    shadow_page **bucket = &shadow.buckets[page->start / PAGE_BYTES & shadow.last_bucket];
    page->next = *bucket;
    *bucket = page;
}

static bool resize(size_t count)
{
    struct shadow old = shadow;
    shadow_page **buckets = shadow_allocate(count * sizeof *buckets);
    if (!buckets)
        return false;
    shadow.buckets = buckets;
    shadow.last_bucket = count - 1;
    for (size_t i = 0; old.buckets && i <= old.last_bucket; i++) {
        for (shadow_page *next, *page = old.buckets[i]; page; page = next) {
            next = page->next;
            insert(page);
        }
    }
    free(old.buckets);
    return true;
}

bool shadow_open(void)
{
    shadow = (struct shadow){0};
    return resize(FIRST_BUCKETS);
}

shadow_page *shadow_add_page(uintptr_t start)
{
    if (4 * shadow.count > shadow.last_bucket)
        resize(4 * (shadow.last_bucket + 1));
    shadow_page *page = shadow_allocate(sizeof *page);
    if (!page)
        return NULL;
    *page = (shadow_page){start, .unwritten = unwritten_masks(start),
                          .record_shift = __builtin_ctz(WORD_BYTES)};
    insert(page);
    shadow.count++;
    return page;
}

static uint64_t *allocate_records(unsigned shift)
{
    return shadow_allocate((PAGE_BYTES >> shift) * sizeof(uint64_t));
}

static bool split_records(shadow_page *page, unsigned shift)
{
    uint64_t *finer[ACCESS_KINDS] = {0};
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++)
        finer[kind] = page->records[kind] ? allocate_records(shift) : NULL;
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
        for (size_t i = 0; finer[kind] && i < (size_t)PAGE_BYTES >> shift; i++)
            finer[kind][i] = page->records[kind][i >> (page->record_shift - shift)];
        free(page->records[kind]);
        page->records[kind] = finer[kind];
    }
    page->record_shift = shift;
    return !shadow.exhausted;
}

bool shadow_make_records(shadow_page *page, unsigned kind, unsigned boundaries)
{
    unsigned shift = __builtin_ctz(boundaries);
    if (shift < page->record_shift && !split_records(page, shift))
        return false;
    if (!page->records[kind])
        page->records[kind] = allocate_records(page->record_shift);
    return page->records[kind] != NULL;
}

static int compare_pages(const void *left, const void *right)
{
    uintptr_t a = (*(shadow_page *const *)left)->start, b = (*(shadow_page *const *)right)->start;
    return (a > b) - (a < b);
}

shadow_page **shadow_sorted_pages(void)
{
    shadow_page **pages = shadow_allocate((shadow.count + 1) * sizeof *pages), **end = pages;
    if (!pages)
        return NULL;
    for (size_t i = 0; i <= shadow.last_bucket; i++)
        for (shadow_page *page = shadow.buckets[i]; page; page = page->next)
            *end++ = page;
    qsort(pages, shadow.count, sizeof *pages, compare_pages);
    return pages;
}

void shadow_close(void)
{
    for (size_t i = 0; i <= shadow.last_bucket; i++) {
        for (shadow_page *next, *page = shadow.buckets[i]; page; page = next) {
            next = page->next;
            for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
                free(page->touched[kind]);
                free(page->records[kind]);
            }
            free(page->values);
            free(page);
        }
    }
    free(shadow.buckets);
}
