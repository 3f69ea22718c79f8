// Explains, to a kernel's author, why a value differs between lanes.
#pragma once

#include "compiler/shape/shape.h"

typedef struct cause {
    const char *text;    // completes a sentence such as "the address ..."
    LLVMValueRef origin; // the instruction at which lanes part; NULL for the ids themselves
} cause;

// `value` must not be uniform along the row.
cause cause_of(const shapes *known, LLVMValueRef value);
