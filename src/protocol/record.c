#include "protocol/record.h"

#include <assert.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "records are copied as they lie in memory");

typedef struct record_header {
    uint32_t tag, size;
} record_header;

size_t record_begin(byte_buffer *list, uint32_t tag)
{
    bytes_append(list, &(record_header){tag, 0}, sizeof(record_header));
    return list->size;
}

void record_end(byte_buffer *list, size_t begun)
{
    list->failed = list->failed || list->size - begun > UINT32_MAX;
    if (list->failed)
        return;
    uint32_t size = (uint32_t)(list->size - begun);
    memcpy(list->data + begun - sizeof size, &size, sizeof size);
}

void record_put(byte_buffer *list, uint32_t tag, byte_span contents)
{
    size_t begun = record_begin(list, tag);
    bytes_append(list, contents.data, contents.size);
    record_end(list, begun);
}

void record_put_number(byte_buffer *list, uint32_t tag, uint64_t number)
{
    record_put(list, tag, SPAN_OF_OBJECT(number));
}

void record_put_string(byte_buffer *list, uint32_t tag, const char *text)
{
    byte_span span = span_of_string(text);
    record_put(list, tag, (byte_span){span.data, span.size + 1});
}

static bool take_record(byte_span *list, uint32_t *tag, byte_span *contents)
{
    record_header header;
    if (list->size < sizeof header)
        return false;
    memcpy(&header, list->data, sizeof header);
    if (header.size > list->size - sizeof header)
        return false;
    *tag = header.tag;
    *contents = (byte_span){list->data + sizeof header, header.size};
    *list = (byte_span){contents->data + header.size, list->size - sizeof header - header.size};
    return true;
}

bool record_list_is_readable(byte_span list)
{
    uint32_t tag;
    for (byte_span contents; take_record(&list, &tag, &contents);)
        if (tag & RECORD_ESSENTIAL)
            return false;
    return list.size == 0;
}

bool record_next(byte_span *list, uint32_t tag, byte_span *contents)
{
    for (uint32_t found; take_record(list, &found, contents);)
        if (found == tag)
            return true;
    return false;
}

uint32_t record_count(byte_span list, uint32_t tag)
{
    uint32_t count = 0;
    for (byte_span contents; record_next(&list, tag, &contents);)
        count++;
    return count;
}

byte_span record_get(byte_span list, uint32_t tag)
{
    byte_span contents;
    return record_next(&list, tag, &contents) ? contents : span_of_string(NULL);
}

uint64_t record_get_number(byte_span list, uint32_t tag)
{
    uint64_t number = 0;
    record_get_object(list, tag, &number, sizeof number);
    return number;
}

const char *record_get_string(byte_span list, uint32_t tag)
{
    byte_span contents = record_get(list, tag);
    return contents.size && contents.data[contents.size - 1] == '\0' ? contents.data : "";
}

bool record_get_object(byte_span list, uint32_t tag, void *object, size_t size)
{
    byte_span contents = record_get(list, tag);
    if (contents.size == size)
        memcpy(object, contents.data, size);
    return contents.size == size;
}
