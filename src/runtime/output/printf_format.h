// The format strings of OpenCL C's printf.
#pragma once

#include "weft/printf.h"

#include <stdbool.h>
#include <stdio.h>

// Writes one call's text, in the thread's current locale. Values are read as the types that the
// kernel passed, so no format can make it read past the record. A directive that is malformed or
// has no suitable argument is copied as it stands, and the result is then false.
bool printf_format(FILE *stream, const char *format, const weft_printf_type *types,
                   const void *record);
