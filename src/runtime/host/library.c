#include "runtime/host/library.h"

#include "runtime/host/fork.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

void *library_open(const char *path, int flags, byte_buffer *why)
{
    fork_defer();
    void *library = dlopen(path, flags | RTLD_LOCAL);
    const char *reason = library ? NULL : dlerror();
    if (reason && why)
        bytes_printf(why, "%s", reason);
    fork_allow();
    return library;
}

void *library_symbol(void *library, const char *name)
{
    fork_defer();
    void *address = dlsym(library, name);
    if (!address)
        dlerror();
    fork_allow();
    return address;
}

void library_close(void *library)
{
    fork_defer();
    dlclose(library);
    fork_allow();
}

static int add_path(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    bytes_append(paths, library->dlpi_name, strlen(library->dlpi_name) + 1);
    return 0;
}

void library_list(byte_buffer *paths)
{
    fork_defer();
    dl_iterate_phdr(add_path, paths);
    fork_allow();
}
