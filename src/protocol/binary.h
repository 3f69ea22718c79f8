// The program binary: what CL_PROGRAM_BINARIES gives out, and every later release must still load.
//
// It holds the front end's bitcode and no machine code, so it suits any CPU.
// docs/reference/building-kernels.md describes the format.
//
// Source text is a part of it only under -g. Otherwise the text follows it in an annex, so that
// reports can quote a line. The annex travels only between the runtime, the compiler and the cache.
#pragma once

#include "base/bytes.h"
#include "protocol/digest.h"
#include "protocol/signature.h"
#include "protocol/variables.h"

// The numbers are stored in program binaries.
typedef enum binary_kind {
    BINARY_OBJECT,
    BINARY_LIBRARY,
    BINARY_EXECUTABLE,
    BINARY_KIND_COUNT
} binary_kind;

// A source file or header.
typedef struct source_file {
    const char *name;
    byte_span text;
    bool is_annexed; // and so no part of the image
} source_file;

// As one record of protocol/record.h.
void source_file_write(byte_buffer *list, uint32_t tag, const source_file *file);
source_file source_file_read(byte_span contents);

// Immutable once parsed, so any thread may read it.
typedef struct program_binary {
    byte_span image;   // what an application gets
    byte_span annexed; // the image and its annex
    digest checksum;   // tells images apart
    binary_kind kind;
    uint32_t flags; // option_flags that hold for all of its code
    const char *options;
    byte_span bitcode;
    kernel_signature *kernels; // of an executable, in the order of their definitions
    uint32_t kernel_count;
    variable_block variables; // of an executable
    source_file *sources;     // the files that the line tables name
    uint32_t source_count;
} program_binary;

// Appends the image and the annex of `contents`, whose spans of those and `checksum` are ignored.
void binary_write(byte_buffer *output, const program_binary *contents);

// Whether `image` begins as a program binary does, sound or not.
bool binary_has_magic(byte_span image);

// Checks and copies `image`. Returns BUILD_OK, BUILD_BAD_BINARY or BUILD_NO_MEMORY.
build_status binary_parse(byte_span image, program_binary **binary);
// The same for what binary_write wrote.
build_status binary_parse_annexed(byte_span annexed, program_binary **binary);
// Replaces the binary with one that has these flags too. Without memory for that, with NULL.
void binary_add_flags(program_binary **binary, uint32_t flags);
// Accepts NULL.
void binary_free(program_binary *binary);

// Returns NULL if there is no such kernel.
const kernel_signature *binary_find_kernel(const program_binary *binary, const char *name);
