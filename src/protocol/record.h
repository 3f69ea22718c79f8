// Tagged records: the encoding of program binaries, of the compiler's messages and of the cache.
//
// A record is a 32-bit tag, a 32-bit size and that many bytes, little-endian and unaligned. Records
// follow one another in a list, and a record's contents may be another list. Readers never trust a
// size, and take a field that is absent as zero or empty, so that fields can be added.
#pragma once

#include "base/bytes.h"

#include <stdint.h>

// A reader that does not know such a tag must refuse the whole list. It skips other unknown tags.
#define RECORD_ESSENTIAL 0x40000000

void record_put(byte_buffer *list, uint32_t tag, byte_span contents);
void record_put_number(byte_buffer *list, uint32_t tag, uint64_t number);
// Stores the NUL too. NULL counts as an empty string.
void record_put_string(byte_buffer *list, uint32_t tag, const char *text);

// All that is appended between these calls becomes the contents of one record.
size_t record_begin(byte_buffer *list, uint32_t tag);
void record_end(byte_buffer *list, size_t begun);

// Whether `list` consists of whole records, none of them marked RECORD_ESSENTIAL.
bool record_list_is_readable(byte_span list);

// Finds the next record with this tag, and drops all up to its end from `list`.
bool record_next(byte_span *list, uint32_t tag, byte_span *contents);
uint32_t record_count(byte_span list, uint32_t tag);

// These read the first record with the tag. What they return points into the list.
byte_span record_get(byte_span list, uint32_t tag);
uint64_t record_get_number(byte_span list, uint32_t tag);
const char *record_get_string(byte_span list, uint32_t tag);
// Copies the contents if they have exactly this size, and returns whether they do.
bool record_get_object(byte_span list, uint32_t tag, void *object, size_t size);
