#include "protocol/variables.h"

#include "protocol/record.h"

#include <string.h>

// The tags are stored in program binaries: append only.
enum block_tag {
    BLOCK_BYTES = 1,
    BLOCK_INITIAL,
    BLOCK_POINTERS,
    BLOCK_HAS_CONSTRUCTOR,
    BLOCK_NAMES,
};

enum name_tag {
    NAME_ENTRY = 1, // a list of the others
    NAME_TEXT,
    NAME_OFFSET,
    NAME_BYTES,
};

const kernel_signature variables_constructor = {
    .name = "weft.construct", .attributes = "", .flags = KERNEL_MAY_TRAP};

void variables_write(byte_buffer *list, uint32_t tag, const variable_block *block)
{
    size_t begun = record_begin(list, tag);
    record_put_number(list, BLOCK_BYTES, block->bytes);
    record_put(list, BLOCK_INITIAL, block->initial);
    record_put(list, BLOCK_POINTERS, block->pointers);
    record_put_number(list, BLOCK_HAS_CONSTRUCTOR, block->has_constructor);
    if (block->names.size)
        record_put(list, BLOCK_NAMES, block->names);
    record_end(list, begun);
}

void variables_add_name(byte_buffer *names, const char *name, variable_place place)
{
    size_t begun = record_begin(names, NAME_ENTRY);
    record_put_string(names, NAME_TEXT, name);
    record_put_number(names, NAME_OFFSET, place.offset);
    record_put_number(names, NAME_BYTES, place.bytes);
    record_end(names, begun);
}

bool variables_find(const variable_block *block, const char *name, variable_place *place)
{
    for (byte_span rest = block->names, entry; record_next(&rest, NAME_ENTRY, &entry);) {
        if (strcmp(record_get_string(entry, NAME_TEXT), name) != 0)
            continue;
        *place = (variable_place){record_get_number(entry, NAME_OFFSET),
                                  record_get_number(entry, NAME_BYTES)};
        return place->offset < block->bytes && place->bytes <= block->bytes - place->offset;
    }
    return false;
}

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

bool variables_read(byte_span contents, variable_block *block)
{
    *block = (variable_block){
        .bytes = record_get_number(contents, BLOCK_BYTES),
        .initial = record_get(contents, BLOCK_INITIAL),
        .pointers = record_get(contents, BLOCK_POINTERS),
        .names = record_get(contents, BLOCK_NAMES),
        .has_constructor = record_get_number(contents, BLOCK_HAS_CONSTRUCTOR),
    };
    if (!record_list_is_readable(contents) || block->bytes > VARIABLES_MAX_BYTES ||
        block->initial.size > block->bytes || block->pointers.size % sizeof(uint64_t) != 0)
        return false;
    for (size_t at = 0; at < block->pointers.size; at += sizeof(uint64_t)) {
        uint64_t offset = word_at(block->pointers.data + at);
        if (offset > block->initial.size || block->initial.size - offset < sizeof(uint64_t))
            return false;
    }
    return true;
}

void variables_initialise(const variable_block *block, char *memory)
{
    if (block->initial.size)
        memcpy(memory, block->initial.data, block->initial.size);
    for (size_t at = 0; at < block->pointers.size; at += sizeof(uint64_t)) {
        char *pointer = memory + word_at(block->pointers.data + at);
        uint64_t address = (uintptr_t)memory + word_at(pointer);
        memcpy(pointer, &address, sizeof address);
    }
}
