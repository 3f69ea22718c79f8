// Lists of names and values that end with a zero.
#pragma once

#include "runtime/api/call.h"

typedef struct property {
    uint64_t name;
    uint64_t value; // keeps its default unless the list has the name
    bool given;
} property;

// Reads `list`, which may be NULL and has 64-bit entries, into the known properties. A name that
// is unknown or repeated fails the call with `error`. `*length` counts the final zero too.
bool properties_read(api_call *call, const void *list, property *known, size_t known_count,
                     cl_int error, size_t *length);
