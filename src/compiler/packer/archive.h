// Builds and writes the archives of compiler/lower/library_archive.h.
#pragma once

#include "base/vector.h"

#include <stdbool.h>

typedef struct archive_piece {
    const char *bitcode;
    size_t bytes;
} archive_piece;

typedef struct archive_symbol {
    const char *name;
    unsigned piece;
} archive_symbol;

typedef struct archive {
    arena *memory;
    VECTOR(archive_piece) pieces;
    VECTOR(archive_symbol) symbols;
} archive;

// These two copy their arguments. A symbol belongs to the piece that was added last.
void archive_add_piece(archive *library, const char *bitcode, size_t bytes);
void archive_add_symbol(archive *library, const char *name);

// These two say on stderr why they fail. A name that is defined twice is a failure.
bool archive_add_file(archive *library, const char *path);
bool archive_write(archive *library, const char *path);
