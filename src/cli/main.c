// weft: runs programs on the driver, compiles kernels, and examines the cache and the installation.
#include "base/numbers.h"
#include "cli/commands.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char main_usage[] =
    "usage: weft COMMAND [ARGUMENT]...\n"
    "\n"
    "  run      run a program on Weft alone\n"
    "  compile  check a kernel, save its binary, or show its IR or assembly\n"
    "  cache    show or clear the kernel cache\n"
    "  doctor   explain why a program finds no platform or device\n"
    "\n"
    "'weft COMMAND --help' says more, and 'weft --version' prints the version.\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", command_run},
    {"compile", command_compile},
    {"cache", command_cache},
    {"doctor", command_doctor},
};

int command_usage(const char *usage, const char *argument)
{
    if (argument && (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (argument)
        text_print(stderr, "weft: unexpected argument '%s'\n", argument);
    fputs(usage, stderr);
    return EXIT_USAGE;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return command_usage(main_usage, NULL);
    if (strcmp(argv[1], "help") == 0)
        return command_usage(main_usage, "--help");
    if (strcmp(argv[1], "--version") == 0)
        return puts("weft " WEFT_VERSION) < 0;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return command_usage(main_usage, argv[1]);
}

int main(int argc, char **argv)
{
    int code = dispatch(argc, argv);
    if (fflush(stdout) == 0)
        return code;
    perror("weft: cannot write the output");
    return EXIT_FAILURE;
}
