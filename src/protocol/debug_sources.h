// Where a debugger finds the source of a program that was given as strings. The compiler names
// these files in the debug information, and the runtime writes them into the cache.
//
// Debuggers know a file by the last part of its path, so each is alone in a folder, its cache
// entry.
#pragma once

#include "protocol/binary.h"

#define DEBUG_SOURCE_SUFFIX "source"

typedef struct debug_source {
    digest key;       // of the entry
    const char *name; // of the file in it
} debug_source;

// Returns false for a file that has an absolute path of its own.
bool debug_source_of(const source_file *file, debug_source *source);

void debug_source_path(const debug_source *source, const char *cache_folder, byte_buffer *path);
