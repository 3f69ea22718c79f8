#include "base/bytes.h"

#include "base/numbers.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

byte_span span_of_string(const char *text)
{
    return text ? (byte_span){text, strlen(text)} : (byte_span){"", 0};
}

bool span_equals(byte_span left, byte_span right)
{
    return left.size == right.size && (!left.size || memcmp(left.data, right.data, left.size) == 0);
}

char *span_to_string(byte_span span)
{
    return strndup(span.size ? span.data : "", span.size);
}

static bool make_room(byte_buffer *buffer, size_t size)
{
    if (size < buffer->capacity - buffer->size)
        return true;
    if (size > PTRDIFF_MAX / 2 - buffer->size)
        return false;
    size_t capacity = max_u64(buffer->size + size + 1, max_u64(2 * buffer->capacity, 256));
    char *larger = realloc(buffer->data, capacity);
    if (!larger)
        return false;
    buffer->data = larger;
    buffer->capacity = capacity;
    return true;
}

char *bytes_extend(byte_buffer *buffer, size_t size)
{
    buffer->failed = buffer->failed || !make_room(buffer, size);
    if (buffer->failed)
        return NULL;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void bytes_append(byte_buffer *buffer, const void *data, size_t size)
{
    char *room = bytes_extend(buffer, size);
    if (room && size)
        memcpy(room, data, size);
}

void bytes_printf(byte_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *room = bytes_extend(buffer, size);
    if (!room)
        return;
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}

bool bytes_read_file(byte_buffer *buffer, int descriptor, size_t limit)
{
    for (size_t total = 0; total <= limit;) {
        size_t start = buffer->size, wanted = max_u64(total, 16384);
        char *room = bytes_extend(buffer, wanted);
        if (!room)
            return false;
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, room, wanted));
        bytes_truncate(buffer, start + (count > 0 ? (size_t)count : 0));
        if (count <= 0)
            return count == 0;
        total += (size_t)count;
    }
    return false;
}

void bytes_truncate(byte_buffer *buffer, size_t size)
{
    if (size >= buffer->size)
        return;
    buffer->size = size;
    buffer->data[size] = '\0';
}

byte_span bytes_span(const byte_buffer *buffer)
{
    return (byte_span){bytes_text(buffer), buffer->size};
}

const char *bytes_text(const byte_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void bytes_free(byte_buffer *buffer)
{
    free(buffer->data);
    *buffer = (byte_buffer){0};
}

bool span_write_file(byte_span span, int descriptor)
{
    while (span.size) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, span.data, span.size));
        if (count <= 0)
            return false;
        span = (byte_span){span.data + count, span.size - (size_t)count};
    }
    return true;
}
