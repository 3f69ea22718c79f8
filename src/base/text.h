// Makes text safe to show. Names, options and source lines come from programs and files, and may
// hold any bytes. All that Weft writes for people to read passes through here on its way out.
//
// White space that is not kept becomes a space. Any other control character, and each byte that is
// not a part of valid UTF-8, becomes a question mark.
#pragma once

#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>

typedef enum text_layout {
    TEXT_ONE_LINE,
    TEXT_LINES,   // keeps newlines
    TEXT_LISTING, // and tabs
} text_layout;

// Cleans a string in place, and returns its new length.
size_t text_clean(char *text, text_layout layout);
void text_clean_buffer(byte_buffer *text, text_layout layout);
// Appends text that is to stay within its line, such as a name, cleaned.
void text_append_name(byte_buffer *buffer, const char *name);

// The start of the text: at most `limit` bytes, and no part of a character.
byte_span text_prefix(byte_span text, size_t limit);

// As vsnprintf, but it cuts between characters.
void text_vformat(char *buffer, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

// As fprintf, for a message of a few thousand bytes at most. It is one line unless the format has
// a newline before its end.
void text_print(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprint(FILE *stream, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
