#include "runtime/build/symbols.h"

#include "base/numbers.h"
#include "isa/cpu.h"
#include "runtime/host/library.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdatomic.h>
#include <string.h>

// What LLVM calls where the CPU has no instruction. The C compiler's own support library has them.
// Only their addresses are taken here, so their types do not matter.
// clang-format off
#define HELPERS(ROW) \
    CPU_HALF_HELPERS(ROW) \
    ROW(__divti3) ROW(__udivti3) ROW(__modti3) ROW(__umodti3) \
    ROW(__floattisf) ROW(__floatuntisf) ROW(__floattidf) ROW(__floatuntidf) \
    ROW(__fixsfti) ROW(__fixunssfti) ROW(__fixdfti) ROW(__fixunsdfti) \
    ROW(__powisf2) ROW(__powidf2)
// clang-format on

#define DECLARE(name) extern void helper##name(void) __asm__(#name);
HELPERS(DECLARE)

#define ADDRESS(name) {#name, helper##name},
static const struct {
    const char *name;
    import_address address;
} helpers[] = {HELPERS(ADDRESS)};

typedef struct private_library {
    const char *file;
    bool is_bundled;
    void *_Atomic handle; // never closed
} private_library;

static void *open_library(const private_library *library, byte_buffer *why)
{
    if (!library->is_bundled)
        return library_open(library->file, RTLD_LAZY, why);
    char path[PATH_MAX];
    library_path_beside_driver(library->file, path);
    return library_open(path, RTLD_LAZY, why);
}

static import_address find_in(private_library *library, const char *name, byte_buffer *log)
{
    byte_buffer why = {0};
    void *handle = library->handle;
    if (!handle)
        library->handle = handle = open_library(library, &why);
    void *address = handle ? library_symbol(handle, name) : NULL;
    if (!address)
        bytes_printf(log, "error: the kernel needs the function '%s' of %s: %s\n", name,
                     library->file, handle ? "not found" : bytes_text(&why));
    bytes_free(&why);
    return (import_address)address;
}

import_address symbols_find(const char *name, byte_buffer *log)
{
    static private_library sleef = {.file = SLEEF_SO, .is_bundled = true}, math = {.file = LIBM_SO},
                           standard = {.file = LIBC_SO};
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (strcmp(helpers[i].name, name) == 0)
            return helpers[i].address;
    if (strncmp(name, "Sleef_", strlen("Sleef_")) == 0)
        return find_in(&sleef, name, log);
    return find_in(strncmp(name, "mem", strlen("mem")) == 0 ? &standard : &math, name, log);
}
