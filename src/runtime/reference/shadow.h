// The race checker's shadow of the memory that one launch touches, page by page.
//
// A page has only the parts that its accesses need. Records stand for as many bytes as the
// narrowest of those accesses allows.
#pragma once

#include "runtime/shadow/footprint.h"

#include <stdatomic.h>

enum {
    PAGE_BYTES = 4096,
    PAGE_WORDS = PAGE_BYTES / WORD_BYTES,
};

typedef struct shadow_page {
    uintptr_t start;
    struct shadow_page *next;        // in its bucket
    _Atomic uint64_t *unwritten;     // see unwritten_masks
    uint64_t *touched[ACCESS_KINDS]; // masks, for global memory
    uint64_t *records[ACCESS_KINDS]; // for races.c; zero is the record of no access
    unsigned record_shift;           // the logarithm of a record's bytes
    struct page_values *values;      // for values.c; one block from malloc
} shadow_page;

// The reference executor's lock guards this.
extern struct shadow {
    shadow_page **buckets;
    size_t last_bucket, count;
    bool exhausted; // memory has run out
} shadow;

// These return false or NULL when memory runs out.
bool shadow_open(void);
shadow_page *shadow_add_page(uintptr_t start);
// Gives the page records of this kind, none of which an access with these bits in its offset or
// size divides.
bool shadow_make_records(shadow_page *page, unsigned kind, unsigned boundaries);
void *shadow_allocate(size_t bytes);
void shadow_close(void);

// Returns `shadow.count` pages in rising order, to be freed, or NULL.
shadow_page **shadow_sorted_pages(void);

// The part of an access that lies in one word.
typedef struct shadow_piece {
    shadow_page *page; // NULL if there is no memory for it
    const char *address;
    unsigned offset, bytes; // in the page
} shadow_piece;

static inline shadow_piece shadow_first_piece(const void *address, uint64_t bytes)
{
    uintptr_t at = (uintptr_t)address, start = at - at % PAGE_BYTES;
    shadow_page *page = shadow.buckets[at / PAGE_BYTES & shadow.last_bucket];
    while (page && page->start != start)
        page = page->next;
    return (shadow_piece){page ? page : shadow_add_page(start), address, at % PAGE_BYTES,
                          word_share(at, bytes)};
}

static inline uint64_t shadow_piece_mask(const shadow_piece *piece)
{
    return word_mask(piece->offset, piece->bytes);
}
