// DPC++'s runtime hides every device that its allow-list does not name. The list comes from a
// variable or else from a file, and some packages bring a file that names only Intel's devices.
#pragma once

#include "base/bytes.h"
#include "cli/verdict.h"

// Sets an empty list, which hides nothing, unless the user has set one.
void allow_list_open(void);

// A check of `weft doctor`.
verdict allow_list_check(byte_buffer *report);
