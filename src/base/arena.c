#include "base/arena.h"

#include "base/numbers.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
#ifdef __SANITIZE_ADDRESS__
    CHUNK_BYTES = 0 // each object gets its own, so that the sanitizer sees where it ends
#else
    CHUNK_BYTES = 64 * 1024
#endif
};

struct arena_chunk {
    struct arena_chunk *previous;
    alignas(max_align_t) char bytes[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("out of memory\n", stderr);
    abort();
}

static void add_chunk(arena *memory, size_t bytes)
{
    struct arena_chunk *chunk = malloc(sizeof *chunk + bytes);
    if (!chunk)
        out_of_memory();
    chunk->previous = memory->chunks;
    *memory = (arena){chunk, chunk->bytes, chunk->bytes + bytes};
}

void *arena_alloc(arena *memory, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        out_of_memory();
    bytes = round_up(bytes, alignof(max_align_t));
    if (!memory->next || bytes > (size_t)(memory->end - memory->next))
        add_chunk(memory, max_u64(bytes, CHUNK_BYTES));
    char *start = memory->next;
    memory->next += bytes;
    return memset(start, 0, bytes);
}

char *arena_printf(arena *memory, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = ARENA_NEW(memory, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(arena *memory)
{
    while (memory->chunks) {
        struct arena_chunk *chunk = memory->chunks;
        memory->chunks = chunk->previous;
        free(chunk);
    }
    *memory = (arena){0};
}
