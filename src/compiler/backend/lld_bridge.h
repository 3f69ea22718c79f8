// Runs lld's ELF linker inside this process.
#pragma once

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

// `arguments` must not name an output. Returns the linked file, or NULL and a message to free.
LLVMMemoryBufferRef lld_link(const char *const *arguments, size_t count, char **message);

#ifdef __cplusplus
}
#endif
