// How a compiled kernel hands the arguments of one printf call to the runtime.
#pragma once

#include "weft/launch.h"

#define WEFT_PRINTF_SYMBOL "weft_printf"

typedef enum weft_printf_kind {
    WEFT_PRINTF_END, // follows the last argument
    WEFT_PRINTF_INTEGER,
    WEFT_PRINTF_FLOATING,
    WEFT_PRINTF_POINTER,
    WEFT_PRINTF_OTHER, // a type that no conversion takes; it has no bytes in the record
} weft_printf_kind;

// What the kernel really passed, whatever its format string says. The values follow one another
// in a record with no padding, and a 3-vector has three elements.
typedef struct weft_printf_type {
    uint8_t kind;
    uint8_t element_bytes;
    uint8_t elements;
} weft_printf_type;

// The import that stands for printf. Returns 0, or -1 when the arguments do not suit the format.
int weft_printf(const weft_launch *launch, const char *format, const weft_printf_type *types,
                const void *record);
