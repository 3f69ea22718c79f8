// `weft run`: turns its options into settings, and hands over to the program.
#include "base/arena.h"
#include "base/numbers.h"
#include "cli/allow_list.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: weft run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Runs a program with Weft as its only OpenCL platform.\n"
    "\n"
    "  --as-gpu     answer to programs that ask for a GPU\n"
    "  --check      report bad accesses and divergent barriers, and then exit with 1\n"
    "  --check=race the same, and data races, far more slowly\n"
    "  --profile    end with a table of kernels: calls, time, build time and vector width\n"
    "  --reference  run kernels untransformed, one work-item after another\n"
    "  --trace FILE write a timeline that Perfetto opens\n"
    "  --verbose    log builds, launches and refused calls on standard error\n";

static const struct {
    const char *option, *variable, *value;
} shorthands[] = {
    {"--as-gpu", "WEFT_DEVICE_TYPE", "gpu"}, {"--check", "WEFT_CHECK", "1"},
    {"--check=race", "WEFT_CHECK", "race"},  {"--reference", "WEFT_EXECUTOR", "reference"},
    {"--profile", "WEFT_PROFILE", "1"},      {"--verbose", "WEFT_LOG", "info"},
};

static bool apply_shorthand(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if (strcmp(shorthands[i].option, option) == 0)
            return setenv(shorthands[i].variable, shorthands[i].value, 1) == 0;
    return false;
}

// The path is made absolute, because the program may be a script that changes its folder.
static bool apply_trace(const char *path)
{
    if (!path || !path[0] || strncmp(path, "--", 2) == 0)
        return false;
    arena memory = {0};
    char *folder = path[0] == '/' ? NULL : get_current_dir_name();
    setenv("WEFT_TRACE", folder ? arena_printf(&memory, "%s/%s", folder, path) : path, 1);
    free(folder);
    return true;
}

// Returns the words after the options, or ends the process with the usage.
static char **apply_options(char **words)
{
    for (; *words && words[0][0] == '-'; words++) {
        if (strcmp(*words, "--") == 0)
            return words + 1;
        bool is_joined = strncmp(*words, "--trace=", strlen("--trace=")) == 0;
        if (is_joined || strcmp(*words, "--trace") == 0) {
            if (!apply_trace(is_joined ? strchr(*words, '=') + 1 : *++words)) {
                fputs("weft: --trace needs a file\n", stderr);
                exit(command_usage(usage, NULL));
            }
        } else if (!apply_shorthand(*words)) {
            exit(command_usage(usage, *words));
        }
    }
    return words;
}

int command_run(int argc, char **argv)
{
    char **words = apply_options(argv + 1);
    if (words == argv + argc)
        return command_usage(usage, NULL);

    const char *driver = files_driver();
    if (access(driver, R_OK) != 0)
        return launch_failed(driver);
    // ocl-icd takes the first for the one library to load. The Khronos loader takes it for a
    // folder, finds no drivers there, and loads the second.
    setenv("OCL_ICD_VENDORS", driver, 1);
    setenv("OCL_ICD_FILENAMES", driver, 1);
    allow_list_open();
    return getenv("WEFT_CHECK") ? launch_checked(words) : launch_program(words[0], words);
}
