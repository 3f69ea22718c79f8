// Loads a shared object that is in no file, or in none that is safe to open.
#pragma once

#include "base/bytes.h"

// Returns a handle for host/library.h, or NULL with the reason in `log`. Leaves no file behind.
void *anonymous_open(byte_span contents, byte_buffer *log);
