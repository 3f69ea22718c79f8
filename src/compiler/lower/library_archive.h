// The form in which the packer hands the built-in library to the compiler.
//
// The library is cut into pieces: small bitcode modules whose definitions are all linkonce_odr, so
// that linking a piece brings in only what is asked of it. Offsets count from the archive's start.
#pragma once

#include <stdint.h>

#define LIBRARY_PIECE_ALIGNMENT 4

typedef struct library_symbol {
    uint32_t name; // the offset of a string
    uint32_t piece, piece_bytes;
} library_symbol;

typedef struct library_archive {
    uint32_t symbol_count;
    library_symbol symbols[]; // in strcmp order; names and pieces follow
} library_archive;

static inline const char *library_archive_at(const library_archive *start, uint32_t offset)
{
    return (const char *)start + offset;
}
