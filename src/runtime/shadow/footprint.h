// The exact bytes that one launch or transfer has touched, and the words in which a report would
// tell of them. It needs neither the kernel's code nor the buffers to stay.
//
// When memory runs out a footprint only misses bytes.
#pragma once

#include "base/bytes.h"
#include "runtime/shadow/words.h"
#include "weft/races.h"

enum {
    // A kind of access is made of these flags.
    ACCESS_KIND_MASK = WEFT_ACCESS_WRITES | WEFT_ACCESS_ATOMIC,
    ACCESS_KINDS = ACCESS_KIND_MASK + 1,
};

static inline bool access_kinds_conflict(unsigned a, unsigned b)
{
    return (a | b) & WEFT_ACCESS_WRITES && !(a & b & WEFT_ACCESS_ATOMIC);
}

// Such as "atomically reads".
const char *access_kind_verb(unsigned kind);

typedef struct footprint {
    struct footprint *next; // of the same command
    bool is_kernel;
    byte_buffer runs[ACCESS_KINDS];
    byte_buffer labels;
    byte_buffer text; // begins with the name of the kernel or of the command
} footprint;

// Puts an empty footprint at the head of a list. Returns NULL when memory runs out.
footprint *footprint_prepend(footprint **list, const char *name, bool is_kernel);
void footprint_free_list(footprint *list);
size_t footprint_list_bytes(const footprint *list);

// For each kind, addresses must come in rising order.
void footprint_add_word(footprint *self, unsigned kind, uintptr_t address, uint64_t mask);
void footprint_add_range(footprint *self, unsigned kind, const void *start, size_t bytes);
// Takes out at least these bytes.
void footprint_remove(footprint *self, const void *start, size_t bytes);

// Clears what it writes from shadow/unwritten.h.
void footprint_mark_written(const footprint *self);

// Names an object, as in "offset 4 of NAME".
void footprint_name_object(footprint *self, const void *start, size_t bytes, const char *name);
// Keeps a whole line of a report, about one access of this kind to this address.
void footprint_add_example(footprint *self, unsigned kind, const void *address, const char *line);

typedef struct footprint_clash {
    unsigned kinds[2];
    uintptr_t first; // the lowest of the bytes
    uint64_t bytes;
} footprint_clash;

// Whether they touch the same bytes in ways that conflict.
bool footprint_find_clash(const footprint *a, const footprint *b, footprint_clash *clash);
// Returns NULL if no object holds the address.
const char *footprint_find_object(const footprint *self, uintptr_t address, uint64_t *offset);
// Returns an example of `kind` that `other` touches by `other_kind`, or an empty string.
const char *footprint_find_example(const footprint *self, unsigned kind, const footprint *other,
                                   unsigned other_kind);
