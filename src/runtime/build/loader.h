// Loads the machine code of one variant of a kernel, generating it first unless it is cached.
#pragma once

#include "protocol/binary.h"
#include "protocol/variant.h"
#include "runtime/build/cache.h"
#include "weft/launch.h"

// A function of the runtime that kernels call by name.
typedef struct kernel_import {
    const char *name;
    void (*address)(void);
} kernel_import;

typedef struct kernel_code {
    weft_entry *entry; // NULL if the code has none, as for the reference executor
    const weft_info *info;
    void *library;
} kernel_code;

// Machine code that has yet to be linked into the process.
typedef struct kernel_file {
    byte_buffer contents;
    char name[sizeof((cache_entry){0}.name)]; // in the cache, or empty if it is not there
    bool is_new;                              // as opposed to found in the cache
} kernel_file;

// Conditions under which loader_fetch gives BUILD_DECLINED rather than take long.
typedef struct loader_terms {
    bool only_cached;
    // Unless NULL, the launch that waits for quick code, which must have little enough work for it.
    const variant_range *range;
    byte_span arguments;
} loader_terms;

// A key of the disk cache that covers the kernel and the CPU that its code is for.
digest loader_kernel_key(const program_binary *binary, const kernel_signature *kernel);

// Thread-safe, and may take long. `terms` may be NULL. `kernel` belongs to the executable `binary`.
// The caller frees the file's contents. Explains a failure in `log`.
build_status loader_fetch(const program_binary *binary, const kernel_signature *kernel,
                          const variant *facts, const loader_terms *terms, kernel_file *file,
                          byte_buffer *log);

// Waits for the dynamic linker, which a host thread holds while it runs a library's constructor. So
// the caller must hold nothing that such a thread could need. `imports` ends with a NULL name and
// must be the same in every call; the C library's memory and math functions, the compiler's helpers
// and SLEEF need no row. Explains a failure in `log`.
build_status loader_link(const kernel_file *file, const kernel_import *imports, kernel_code *code,
                         byte_buffer *log);

// Tells the log, the profile and the trace of code whose fetch began at the time `start`.
void loader_report(const kernel_signature *signature, const kernel_file *file, uint64_t start);

// Returns the address of another exported symbol, or NULL.
void *loader_symbol(const kernel_code *code, const char *name);

// No thread may still be running the code. Accepts code that is all zero.
void loader_close(kernel_code *code);
