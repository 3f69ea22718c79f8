// Turns source text into program binaries, from the disk cache or through the compiler process.
//
// Every function is thread-safe and may take long, so hold no lock that others need. `options` may
// be NULL. Each appends to `log`, which a clean build leaves as it was. On BUILD_OK the caller owns
// `*binary` and gives it to binary_free; otherwise it is NULL.
#pragma once

#include "protocol/binary.h"

// Makes an executable. `source` may have a byte order mark and trailing NULs.
build_status build_from_source(byte_span source, const char *options, program_binary **binary,
                               byte_buffer *log);

// Makes an executable from a binary of any kind. One that already is an executable is just copied.
build_status build_from_binary(const program_binary *input, const char *options,
                               program_binary **binary, byte_buffer *log);

// Makes an object. Of headers with the same name, the first counts.
build_status build_compile(byte_span source, const source_file *headers, size_t header_count,
                           const char *options, program_binary **binary, byte_buffer *log);

// Makes an executable, or under -create-library a library, from objects and libraries.
build_status build_link(const program_binary *const *inputs, size_t input_count,
                        const char *options, program_binary **binary, byte_buffer *log);
