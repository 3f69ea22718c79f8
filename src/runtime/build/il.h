// What the driver library itself does with a SPIR-V module. The compiler validates it when the
// program is built, so nothing here trusts more than the lengths of its instructions.
#pragma once

#include "base/bytes.h"

#include <stdint.h>

// Returns NULL, or why this cannot be a module. Either byte order will do.
const char *il_find_fault(byte_span module);

// Appends a module without fault, in the host's byte order, to an empty buffer.
void il_append_native(byte_buffer *native, byte_span module);

typedef enum il_outcome {
    IL_SPECIALISED,
    IL_NO_SUCH_CONSTANT,
    IL_WRONG_SIZE,
} il_outcome;

// Writes a value over the default of each constant with this SpecId. As the module's bytes then
// differ, so does its key in the cache.
il_outcome il_specialise(byte_buffer *native, uint32_t spec_id, byte_span value);
