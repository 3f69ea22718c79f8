#include "runtime/host/library.h"

#include "runtime/host/fork.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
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

void library_path_beside_driver(const char *name, char path[PATH_MAX])
{
    static const char in_driver;
    Dl_info symbol;
    struct link_map *library;
    char given[2 * PATH_MAX], real[PATH_MAX];
    fork_defer();
    // A relative name was relative to the folder that the host was in when it loaded the library.
    if (!dladdr1(&in_driver, &symbol, (void **)&library, RTLD_DL_LINKMAP) || !library->l_name[0])
        snprintf(given, sizeof given, "/proc/self/exe");
    else if (library->l_name[0] != '/' && dlinfo(library, RTLD_DI_ORIGIN, real) == 0)
        snprintf(given, sizeof given, "%s/%s", real, basename(library->l_name));
    else
        snprintf(given, sizeof given, "%s", library->l_name);
    fork_allow();
    const char *driver = realpath(given, real) ? real : given;
    snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(driver) - driver), driver, name);
}
