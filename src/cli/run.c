// `weft run`: turns its options into settings, and hands over to the program.
#include "base/arena.h"
#include "base/finding_kinds.h"
#include "base/numbers.h"
#include "base/text.h"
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
    "  --as-gpu      answer to programs that ask for a GPU\n"
    "  --check       report bad accesses and divergent barriers, and then exit with 1\n"
    "  --check=race  the same, and races and uninitialised memory, far more slowly\n"
    "  --ignore LIST silence reports, as in misaligned,data-race:KERNEL,all:PREFIX*\n"
    "  --profile     end with a table of kernels: calls, time, build time and vector width\n"
    "  --reference   run kernels untransformed, one work-item after another\n"
    "  --trace FILE  write a timeline that Perfetto opens\n"
    "  --verbose     log builds, launches and refused calls on standard error\n";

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
static void apply_trace(const char *path)
{
    arena memory = {0};
    char *folder = path[0] == '/' ? NULL : get_current_dir_name();
    setenv("WEFT_TRACE", folder ? arena_printf(&memory, "%s/%s", folder, path) : path, 1);
    free(folder);
}

// Adds to what the environment and earlier options silence.
static void apply_ignore(const char *list)
{
    arena memory = {0};
    const char *earlier = getenv("WEFT_CHECK_IGNORE");
    setenv("WEFT_CHECK_IGNORE", earlier ? arena_printf(&memory, "%s,%s", earlier, list) : list, 1);
}

static const struct {
    const char *option, *needs;
    void (*apply)(const char *value);
} with_values[] = {{"--trace", "a file", apply_trace}, {"--ignore", "a list", apply_ignore}};

// The value follows an equals sign, or is the next word. Returns how many words were taken.
static unsigned apply_with_value(char **words)
{
    size_t length = strcspn(words[0], "=");
    bool is_joined = words[0][length];
    const char *value = is_joined ? words[0] + length + 1 : words[1];
    for (size_t i = 0; i < COUNT_OF(with_values); i++) {
        if (!span_equals((byte_span){words[0], length}, span_of_string(with_values[i].option)))
            continue;
        if (!value || !value[0] || strncmp(value, "--", 2) == 0) {
            fprintf(stderr, "weft: %s needs %s\n", with_values[i].option, with_values[i].needs);
            exit(command_usage(usage, NULL));
        }
        with_values[i].apply(value);
        return is_joined ? 1 : 2;
    }
    return 0;
}

// Returns the words after the options, or ends the process with the usage.
static char **apply_options(char **words)
{
    while (*words && words[0][0] == '-') {
        if (strcmp(*words, "--") == 0)
            return words + 1;
        unsigned taken = apply_shorthand(*words) ? 1 : apply_with_value(words);
        if (!taken)
            exit(command_usage(usage, *words));
        words += taken;
    }
    return words;
}

static bool silences_known_kinds(void)
{
    const char *list = getenv("WEFT_CHECK_IGNORE");
    byte_buffer problem = {0};
    bool is_valid = !list || finding_list_is_valid(list, &problem);
    if (!is_valid)
        text_print(stderr, "weft: %s\n", bytes_text(&problem));
    bytes_free(&problem);
    return is_valid;
}

int command_run(int argc, char **argv)
{
    char **words = apply_options(argv + 1);
    if (words == argv + argc)
        return command_usage(usage, NULL);
    if (!silences_known_kinds())
        return EXIT_USAGE;

    const char *driver = files_driver();
    if (access(driver, R_OK) != 0)
        return launch_failed(driver);
    // ocl-icd takes the first for the one library to load. The Khronos loader takes it for a
    // folder, finds no drivers there, and loads the second. See icd/relay.c.
    setenv("OCL_ICD_VENDORS", driver, 1);
    setenv("OCL_ICD_FILENAMES", files_relay(), 1);
    allow_list_open();
    return getenv("WEFT_CHECK") ? launch_checked(words) : launch_program(words[0], words);
}
