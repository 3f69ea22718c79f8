// Shadow memory for the race checker: for each byte, one record of each kind of access.
//
// Only pages that are touched have records, only of the kinds that touch them, and one for every
// four bytes until an access divides such a word.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SHADOW_KINDS = 4
};

typedef struct shadow {
    struct shadow_page *pages; // a hash table
    size_t count, capacity;
} shadow; // all zero is empty

// The records of some bytes within one page. Zero is the record of no access.
typedef struct shadow_run {
    uint64_t *records[SHADOW_KINDS]; // NULL for a kind that has never touched the page
    size_t count;
    size_t bytes; // that they stand for
} shadow_run;

// Finds the records of as many of the bytes as lie in the first one's page, making those of `kind`
// if need be. Returns false when memory runs out.
bool shadow_find(shadow *memory, uintptr_t address, size_t bytes, unsigned kind, shadow_run *run);
void shadow_free(shadow *memory);
