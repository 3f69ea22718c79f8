#include "cli/files.h"

#include "base/arena.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *find(const char *name)
{
    static arena memory;
    char *self = realpath("/proc/self/exe", ARENA_NEW(&memory, char, PATH_MAX));
    const char *folder = self ? dirname(self) : ".";
    if (access(arena_printf(&memory, "%s/libweft.so", folder), F_OK) != 0) {
        const char *installed = arena_printf(&memory, "%s/" WEFT_INSTALLED_FOLDER, folder);
        const char *real = realpath(installed, ARENA_NEW(&memory, char, PATH_MAX));
        folder = real ? real : installed;
    }
    return arena_printf(&memory, "%s/%s", folder, name);
}

const char *files_driver(void)
{
    return find("libweft.so");
}

const char *files_compiler(void)
{
    return find("weft-compiler");
}
