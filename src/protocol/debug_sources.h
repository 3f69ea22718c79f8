// Where a debugger finds the source of a program that was given as strings. The compiler names
// these files in the debug information, and the runtime writes them from the program binary.
#pragma once

#include "protocol/binary.h"

// Appends the path of the binary's source file `index`, two folders deep in /tmp. Returns false,
// and appends nothing, for a file that has an absolute path of its own.
bool debug_source_path(const program_binary *binary, uint32_t index, byte_buffer *path);

// Writes those files, unless their folder could be another user's.
void debug_sources_write(const program_binary *binary);
