#include "cli/files.h"

#include "base/arena.h"
#include "runtime/build/symbols.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *find(const char *name)
{
    static arena memory;
    char *self = realpath("/proc/self/exe", ARENA_NEW(&memory, char, PATH_MAX));
    const char *folder = self ? dirname(self) : ".";
    const char *wanted = arena_printf(&memory, "%s/..", folder);
    if (access(arena_printf(&memory, "%s/libweft.so", wanted), F_OK) != 0)
        wanted = arena_printf(&memory, "%s/" WEFT_INSTALLED_FOLDER, folder);
    const char *real = realpath(wanted, ARENA_NEW(&memory, char, PATH_MAX));
    return arena_printf(&memory, "%s/%s", real ? real : wanted, name);
}

const char *files_driver(void)
{
    return find("libweft.so");
}

const char *files_compiler(void)
{
    return find("weft-compiler");
}

const char *files_sleef(void)
{
    return find(SLEEF_SO);
}

const char *files_relay(void)
{
    return find("libweft-relay.so");
}
