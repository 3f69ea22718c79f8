// The parts of LLVM's debug information that its C API cannot reach.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Whether the file's checksum is that of the text. Names cannot tell: linked programs share them.
bool bridge_file_holds(LLVMMetadataRef file, const char *text, size_t size);

// Gives each file that holds the text a new path.
void bridge_move_source(LLVMModuleRef module, const char *text, size_t size, const char *path);

// Removes the address spaces from the locations of variables. Debuggers for CPUs reject them.
void bridge_flatten_locations(LLVMModuleRef module);

void bridge_set_dwarf_version(LLVMModuleRef module, unsigned version);

#ifdef __cplusplus
}
#endif
