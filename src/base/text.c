#include "base/text.h"

#include <stdint.h>
#include <string.h>

enum {
    LONGEST_MESSAGE = 8192
};

// The bytes that a character with this first one takes; zero if none starts so.
static unsigned announced_length(unsigned char first)
{
    return first < 0x80   ? 1
           : first < 0xc2 ? 0
           : first < 0xe0 ? 2
           : first < 0xf0 ? 3
           : first < 0xf5 ? 4
                          : 0;
}

// Returns the character's length, or zero if it is not valid. The C library's decoder would follow
// the host's locale.
static unsigned decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned length = announced_length(*text);
    *code = (unsigned char)*text & (length > 1 ? 0x7f >> length : 0x7f);
    for (unsigned i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= smallest[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

// Those of ASCII and Latin-1, and Unicode's that break a line or turn its direction.
static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static size_t clean(char *text, size_t size, text_layout layout)
{
    static const char *const kept[] = {
        [TEXT_ONE_LINE] = "", [TEXT_LINES] = "\n", [TEXT_LISTING] = "\n\t"};
    char *out = text;
    for (const char *in = text; in < text + size;) {
        uint32_t code;
        unsigned length = decode(in, &code);
        if (length && (!is_control(code) || (*in && strchr(kept[layout], *in)))) {
            memmove(out, in, length);
            out += length;
        } else {
            *out++ = *in == '\n' || *in == '\t' ? ' ' : '?';
        }
        in += length ? length : 1;
    }
    *out = '\0';
    return out - text;
}

size_t text_clean(char *text, text_layout layout)
{
    return clean(text, strlen(text), layout);
}

void text_clean_buffer(byte_buffer *text, text_layout layout)
{
    if (text->data)
        text->size = clean(text->data, text->size, layout);
}

void text_append_name(byte_buffer *buffer, const char *name)
{
    size_t start = buffer->size;
    bytes_append(buffer, name, strlen(name));
    if (!buffer->failed)
        buffer->size = start + text_clean(buffer->data + start, TEXT_ONE_LINE);
}

byte_span text_prefix(byte_span text, size_t limit)
{
    if (text.size <= limit)
        return text;
    for (size_t back = 1; back < 4 && back <= limit; back++)
        if (announced_length(text.data[limit - back]) > back)
            return (byte_span){text.data, limit - back};
    return (byte_span){text.data, limit};
}

void text_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
    int whole = vsnprintf(buffer, size, format, arguments);
    buffer[text_prefix((byte_span){buffer, whole < 0 ? 0 : whole}, size - 1).size] = '\0';
}

void text_vprint(FILE *stream, const char *format, va_list arguments)
{
    char message[LONGEST_MESSAGE];
    text_vformat(message, sizeof message, format, arguments);
    const char *first = strchr(format, '\n'), *last = strrchr(format, '\n');
    bool ends_line = last && !last[1];
    size_t length = strlen(message);
    if (ends_line && length && message[length - 1] == '\n')
        message[length - 1] = '\0';
    text_clean(message, first && first[1] ? TEXT_LINES : TEXT_ONE_LINE);
    fprintf(stream, "%s%s", message, ends_line ? "\n" : "");
}

void text_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprint(stream, format, arguments);
    va_end(arguments);
}
