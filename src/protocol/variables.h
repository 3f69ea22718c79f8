// A program's variables in the global address space, as one block of memory and its first contents.
// Each device has its own copy, which kernels reach through weft_launch.program_data.
#pragma once

#include "protocol/signature.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    VARIABLES_ALIGNMENT = 4096,
    VARIABLES_MAX_BYTES = 1 << 30,
};

typedef struct variable_block {
    uint64_t bytes;     // zero for a program without such variables
    byte_span initial;  // how the block starts; the rest is zero
    byte_span pointers; // 64-bit offsets of the words in `initial` that hold an offset in the block
    byte_span names;    // of the variables that the host may read and write
    bool has_constructor;
} variable_block;

typedef struct variable_place {
    uint64_t offset, bytes;
} variable_place;

// Appends to what will be a block's `names`.
void variables_add_name(byte_buffer *names, const char *name, variable_place place);
// Returns false if the block holds no variable of this name.
bool variables_find(const variable_block *block, const char *name, variable_place *place);

// The hidden kernel that constructs a C++ program's objects in a new copy of the block.
extern const kernel_signature variables_constructor;

// As one record of protocol/record.h. Reading fails if any offset is out of range.
void variables_write(byte_buffer *list, uint32_t tag, const variable_block *block);
bool variables_read(byte_span contents, variable_block *block);

// Gives zeroed memory the block's first contents.
void variables_initialise(const variable_block *block, char *memory);
