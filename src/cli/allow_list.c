#include "cli/allow_list.h"

#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "SYCL_DEVICE_ALLOWLIST"

void allow_list_open(void)
{
    setenv(VARIABLE, "", 0);
}

static bool sets_a_list(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) >= 0)
        found = strncmp(line, VARIABLE "=", strlen(VARIABLE "=")) == 0 &&
                strcspn(line, "\r\n") > strlen(VARIABLE "=");
    free(line);
    fclose(file);
    return found;
}

// Unless a variable names it, the file lies beside the runtime's library. NULL if there is none.
static const char *find_file(arena *memory)
{
    const char *named = getenv("SYCL_CONFIG_FILE_NAME");
    if (named)
        return sets_a_list(named) ? named : NULL;
    const char *libraries = getenv("LD_LIBRARY_PATH"), *conda = getenv("CONDA_PREFIX");
    char *folders = arena_printf(memory, "%s:%s%s", libraries ? libraries : "", conda ? conda : "",
                                 conda ? "/lib" : "");
    for (char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = arena_printf(memory, "%s/sycl.conf", folder);
        if (*folder && sets_a_list(path))
            return path;
    }
    return NULL;
}

verdict allow_list_check(byte_buffer *report)
{
    arena memory = {0};
    const char *list = getenv(VARIABLE), *file = list ? NULL : find_file(&memory);
    if (list && *list)
        bytes_printf(report, VARIABLE " hides every device that it does not name" NEXT_LINE
                                      "If a SYCL program finds none, set it to an empty string.");
    else if (file)
        bytes_printf(report,
                     "%s hides every device that it does not name" NEXT_LINE
                     "Use 'weft run PROGRAM', or set " VARIABLE " to an empty string.",
                     file);
    else
        bytes_printf(report, "no allow-list of DPC++ was found that could hide Weft");
    arena_free(&memory);
    return file || (list && *list) ? VERDICT_NOTE : VERDICT_OK;
}
