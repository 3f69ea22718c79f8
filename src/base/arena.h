// Memory that is freed all at once.
//
// An arena ends the process when memory runs out, so it is for the compiler and the command line.
// The driver library reports allocation failure to its host and must not use one.
#pragma once

#include <stddef.h>

typedef struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
} arena; // all zero is an empty arena

// Returns zeroed memory for `count` objects of `size` bytes, aligned for any scalar type.
void *arena_alloc(arena *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_printf(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(arena *memory);

#define ARENA_NEW(memory, type, count) ((type *)arena_alloc(memory, count, sizeof(type)))
