// Shared libraries. The driver reaches the dynamic linker only through these, which are safe
// against a fork on another thread and leave no error pending for the host's dlerror.
#pragma once

#include "base/bytes.h"

#include <limits.h>

// As dlopen, with RTLD_LOCAL. Appends the reason for a failure to `why`, unless that is NULL.
void *library_open(const char *path, int flags, byte_buffer *why);
// Returns NULL if the library has no such symbol.
void *library_symbol(void *library, const char *name);
void library_close(void *library);

// Appends the path of each loaded library, with its NUL.
void library_list(byte_buffer *paths);

// Where a file of Weft's own is: in the driver's folder, after links. The file may be missing.
void library_path_beside_driver(const char *name, char path[PATH_MAX]);
