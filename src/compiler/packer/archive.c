#include "compiler/packer/archive.h"

#include "base/map.h"
#include "base/numbers.h"
#include "compiler/lower/library_archive.h"

#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void archive_add_piece(archive *library, const char *bitcode, size_t bytes)
{
    const char *copy = memcpy(arena_alloc(library->memory, bytes, 1), bitcode, bytes);
    VECTOR_PUSH(library->memory, &library->pieces, (archive_piece){copy, bytes});
}

static void add_symbol_to_piece(archive *library, const char *name, unsigned piece)
{
    VECTOR_PUSH(library->memory, &library->symbols,
                (archive_symbol){arena_printf(library->memory, "%s", name), piece});
}

void archive_add_symbol(archive *library, const char *name)
{
    add_symbol_to_piece(library, name, library->pieces.count - 1);
}

bool archive_add_file(archive *library, const char *path)
{
    LLVMMemoryBufferRef file;
    char *error;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &error)) {
        fprintf(stderr, "%s: %s\n", path, error);
        LLVMDisposeMessage(error);
        return false;
    }

    const library_archive *part = (const library_archive *)LLVMGetBufferStart(file);
    map numbers = {0}; // from a piece's bitcode to its number, counted from one
    for (uint32_t i = 0; i < part->symbol_count; i++) {
        const library_symbol *symbol = &part->symbols[i];
        const char *bitcode = library_archive_at(part, symbol->piece);
        if (!map_get(&numbers, bitcode)) {
            archive_add_piece(library, bitcode, symbol->piece_bytes);
            map_put(library->memory, &numbers, bitcode, (void *)(uintptr_t)library->pieces.count);
        }
        add_symbol_to_piece(library, library_archive_at(part, symbol->name),
                            (uintptr_t)map_get(&numbers, bitcode) - 1);
    }
    LLVMDisposeMemoryBuffer(file);
    return true;
}

static int compare_symbols(const void *a, const void *b)
{
    return strcmp(((const archive_symbol *)a)->name, ((const archive_symbol *)b)->name);
}

static bool sort_symbols(archive *library)
{
    archive_symbol *symbols = library->symbols.items;
    if (library->symbols.count > 1)
        qsort(symbols, library->symbols.count, sizeof *symbols, compare_symbols);

    bool distinct = true;
    for (unsigned i = 1; i < library->symbols.count; i++) {
        if (compare_symbols(&symbols[i - 1], &symbols[i]) == 0) {
            fprintf(stderr, "two files of the library define %s\n", symbols[i].name);
            distinct = false;
        }
    }
    return distinct;
}

// Returns the whole archive: the index, the pieces and then the names.
static const void *lay_out(const archive *library, size_t *total_bytes)
{
    size_t end = sizeof(library_archive) + library->symbols.count * sizeof(library_symbol);
    size_t *piece_offsets = ARENA_NEW(library->memory, size_t, library->pieces.count);
    for (unsigned i = 0; i < library->pieces.count; i++) {
        piece_offsets[i] = end;
        end += round_up(library->pieces.items[i].bytes, LIBRARY_PIECE_ALIGNMENT);
    }
    *total_bytes = end;
    VECTOR_EACH (symbol, &library->symbols)
        *total_bytes += strlen(symbol->name) + 1;

    char *image = arena_alloc(library->memory, *total_bytes, 1);
    library_archive *index = (library_archive *)image;
    for (unsigned i = 0; i < library->pieces.count; i++)
        memcpy(image + piece_offsets[i], library->pieces.items[i].bitcode,
               library->pieces.items[i].bytes);
    VECTOR_EACH (symbol, &library->symbols) {
        index->symbols[index->symbol_count++] = (library_symbol){
            .name = end,
            .piece = piece_offsets[symbol->piece],
            .piece_bytes = library->pieces.items[symbol->piece].bytes,
        };
        end = stpcpy(image + end, symbol->name) + 1 - image;
    }
    return image;
}

bool archive_write(archive *library, const char *path)
{
    if (!sort_symbols(library))
        return false;

    size_t bytes;
    const void *image = lay_out(library, &bytes);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(image, 1, bytes, file) == bytes;
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        perror(path);
    return written;
}
