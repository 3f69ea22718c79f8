// Runs lld's ELF linker inside this process.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// `arguments` begins with the program's name. Returns NULL, or an error message to free.
char *lld_run(const char *const *arguments, size_t count);

#ifdef __cplusplus
}
#endif
