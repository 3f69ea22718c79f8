#include "cli/commands.h"
#include "runtime/build/cache_folder.h"

#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] = "usage: weft cache [show|clear]\n"
                            "Shows where the kernel cache is and how full, or empties it.\n";

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static int show_or_clear(bool clear)
{
    const char *path = cache_folder_path();
    if (!path[0]) {
        puts("There is no cache: set WEFT_CACHE_DIR, XDG_CACHE_HOME or HOME.");
        return EXIT_SUCCESS;
    }
    cache_usage usage_now = {0};
    int folder = cache_folder_open(false);
    if (folder >= 0) {
        usage_now = cache_folder_trim(folder, clear ? 0 : UINT64_MAX);
        close(folder);
    } else if (access(path, F_OK) == 0 || errno != ENOENT) {
        text_print(stderr,
                   "weft: %s is not a folder that only you can write to, so it is not used\n",
                   path);
        return EXIT_FAILURE;
    }
    text_print(stdout, "folder   %s\n", path);
    printf("entries  %" PRIu64 "\nsize     %.1f MiB of %.1f MiB\n", usage_now.entries,
           mebibytes(usage_now.bytes), mebibytes(cache_folder_capacity()));
    if (!clear || !usage_now.entries)
        return EXIT_SUCCESS;
    fputs("weft: some entries could not be deleted\n", stderr);
    return EXIT_FAILURE;
}

int command_cache(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "show";
    bool clear = strcmp(action, "clear") == 0;
    if (!clear && strcmp(action, "show") != 0)
        return command_usage(usage, action);
    return argc > 2 ? command_usage(usage, argv[2]) : show_or_clear(clear);
}
