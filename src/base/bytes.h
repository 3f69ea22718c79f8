// Runs of bytes: borrowed (byte_span) and growable (byte_buffer). Both also serve as strings.
//
// Safe for the driver library: when memory runs out a buffer remembers it and ignores further
// appends, so a writer checks `failed` once, at its end.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct byte_span {
    const char *data;
    size_t size;
} byte_span;

typedef struct byte_buffer {
    char *data; // unless NULL, followed by a NUL that `size` does not count
    size_t size, capacity;
    bool failed;
} byte_buffer; // all zero is an empty buffer

#define SPAN_OF_OBJECT(object) ((byte_span){(const char *)&(object), sizeof(object)})

// NULL counts as an empty string.
byte_span span_of_string(const char *text);
bool span_equals(byte_span left, byte_span right);
// Returns a string to free, or NULL without memory.
char *span_to_string(byte_span span);

// Adds `size` bytes for the caller to fill. Returns them, or NULL if the buffer has failed.
char *bytes_extend(byte_buffer *buffer, size_t size);
void bytes_append(byte_buffer *buffer, const void *data, size_t size);
void bytes_printf(byte_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Appends all that is left to read. Returns false on an error, or past `limit` bytes.
bool bytes_read_file(byte_buffer *buffer, int descriptor, size_t limit);
void bytes_truncate(byte_buffer *buffer, size_t size);

byte_span bytes_span(const byte_buffer *buffer);
// The contents as a string that is never NULL.
const char *bytes_text(const byte_buffer *buffer);
// Leaves an empty buffer.
void bytes_free(byte_buffer *buffer);

// Writes the whole span, through interruptions and short writes.
bool span_write_file(byte_span span, int descriptor);
