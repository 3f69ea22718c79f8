// The parts of a kernel's by-value arguments that a variant may take as constants, one by one.
//
// An argument of up to eight bytes is one field. A larger one, such as the captures of a SYCL
// kernel, has a field for each word, since the signature does not tell its members apart.
#pragma once

#include "protocol/signature.h"

enum {
    VALUE_FIELDS_MOST = 64
};

typedef struct value_field {
    uint32_t offset; // in the argument block; a multiple of four
    uint8_t words;
    bool may_continue; // it may be the upper half of the field before it
} value_field;

typedef struct value_fields {
    unsigned count;
    value_field items[VALUE_FIELDS_MOST]; // those of small arguments first
} value_fields;

void value_fields_list(const kernel_signature *kernel, value_fields *fields);
