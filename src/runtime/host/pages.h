// Storage for buffers and images.
//
// Small objects use plain malloc and free. Any allocation may fail, and the failure must reach the
// application as an error code: tests/guest/allocation_failure.c makes each one fail in turn.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    // Stencils load the element before the first or after the last, and discard it. So this much
    // can be read on both sides of every block. What it holds is unspecified.
    PAGES_MARGIN_BYTES = 128
};

typedef struct pages {
    char *data; // aligned to WEFT_ALIGNMENT at least
    void *base;
    size_t mapped_bytes; // zero if `base` came from the heap
} pages;

// The bytes read as zero. Large new blocks are untouched, so that each page lands on the NUMA node
// of the worker that first uses it. `alignment` is zero or a power of two up to the page size.
bool pages_allocate(pages *block, size_t bytes, size_t alignment);
// The same from a spare, if one suits. Its bytes and margins are the caller's to clear.
bool pages_recycle(pages *block, size_t bytes, size_t alignment);
// Accepts a block that is all zero. On one NUMA node, a few of middling size are kept as spares.
void pages_free(pages *block);
// Gives the spares back to the system.
void pages_drop_spares(void);
