// `weft run` and `weft compile`: both hand over to another program.
#include "base/arena.h"
#include "cli/commands.h"
#include "cli/files.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char run_usage[] =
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

static const struct shorthand {
    const char *option, *variable;
    const char *value; // NULL takes the next word
} shorthands[] = {
    {"--as-gpu", "WEFT_DEVICE_TYPE", "gpu"},
    {"--profile", "WEFT_PROFILE", "1"},
    {"--check", "WEFT_CHECK", "1"},
    {"--check=race", "WEFT_CHECK", "race"},
    {"--reference", "WEFT_EXECUTOR", "reference"},
    {"--trace", "WEFT_TRACE", NULL},
    {"--verbose", "WEFT_LOG", "info"},
    {NULL, NULL, NULL},
};

// Leaves `*words` at the option's last word.
static bool apply_shorthand(char ***words)
{
    const struct shorthand *row = shorthands;
    while (row->option && strcmp(row->option, **words) != 0)
        row++;
    if (!row->option || (!row->value && (!(*words)[1] || strcmp((*words)[1], "--") == 0)))
        return false;
    return setenv(row->variable, row->value ? row->value : *++*words, 1) == 0;
}

static int report_unusable(const char *path)
{
    int error = errno;
    fprintf(stderr, "weft: %s: %s\n", path, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int run_program(char **words)
{
    execvp(words[0], words);
    return report_unusable(words[0]);
}

// Programs often ignore a failed event, so their own exit code does not tell of a finding.
static int run_checked(char **words)
{
    char path[64];
    int findings = memfd_create("findings", MFD_CLOEXEC), status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), findings);
    pid_t child = findings < 0 ? -1 : fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        setenv("WEFT_CHECK_LOG", path, 1);
        _exit(run_program(words));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return report_unusable(words[0]);
    int code = WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    return code == EXIT_SUCCESS && lseek(findings, 0, SEEK_END) > 0 ? EXIT_FAILURE : code;
}

int command_run(int argc, char **argv)
{
    char **words = argv + 1, **end = argv + argc;
    for (; words < end && words[0][0] == '-' && strcmp(*words, "--") != 0; words++)
        if (!apply_shorthand(&words))
            return command_usage(run_usage, *words);
    words += words < end && strcmp(*words, "--") == 0;
    if (words == end)
        return command_usage(run_usage, NULL);

    const char *driver = files_driver();
    if (access(driver, R_OK) != 0)
        return report_unusable(driver);
    // ocl-icd takes the first for the one library to load. The Khronos loader takes it for a
    // folder, finds no drivers there, and loads the second.
    setenv("OCL_ICD_VENDORS", driver, 1);
    setenv("OCL_ICD_FILENAMES", driver, 1);
    return getenv("WEFT_CHECK") ? run_checked(words) : run_program(words);
}

int command_compile(int argc, char **argv)
{
    arena memory = {0};
    char **words = ARENA_NEW(&memory, char *, argc + 2);
    words[0] = "weft compile";
    words[1] = "--emit=check";
    memcpy(words + 2, argv + 1, (argc - 1) * sizeof *argv);
    const char *compiler = files_compiler();
    execv(compiler, words);
    return report_unusable(compiler);
}
