// Routes a kernel's calls of functions that it does not define through a table of pointers.
//
// Left to the dynamic linker, `memset` or `floorf` would be whatever the host process calls so, or
// be missing. The runtime fills the table from libraries that it opened itself.
#pragma once

#include "base/arena.h"
#include "compiler/ir/target.h"

// Sets `stubs` to an object file that defines each undefined symbol of `object` as a jump through
// the table, or to NULL if there are none. Returns NULL, or an error message in the arena.
const char *imports_make_stubs(arena *memory, const target *cpu, LLVMContextRef context,
                               LLVMMemoryBufferRef object, LLVMMemoryBufferRef *stubs);
