// The functions that any kernel may import, whatever the host process has under the same names.
#pragma once

#include "base/bytes.h"

// It lies beside the driver.
#define SLEEF_SO "libsleef.so.3"

typedef void (*import_address)(void);

// Looks among the code generator's helpers, then in SLEEF or the C library's math functions, each
// opened privately when first needed. Returns NULL, and says why in `log`, if there is none.
import_address symbols_find(const char *name, byte_buffer *log);
