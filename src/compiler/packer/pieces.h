// Turns the module of one library file into pieces of an archive.
#pragma once

#include "compiler/packer/archive.h"

#include <llvm-c/Types.h>

// Consumes the module. Its static functions and tables become symbols of the archive too, so that
// pieces share them; `file_name` goes into their names to keep them apart from other files'.
void pieces_add_module(archive *library, LLVMModuleRef module, const char *file_name);
