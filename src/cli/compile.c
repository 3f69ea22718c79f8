// `weft compile`: the compiler reads the command line itself, in compiler/program/command.c.
#include "base/arena.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/launch.h"

#include <string.h>

int command_compile(int argc, char **argv)
{
    arena memory = {0};
    char **words = ARENA_NEW(&memory, char *, argc + 2);
    words[0] = "weft compile";
    words[1] = "--emit=check";
    memcpy(words + 2, argv + 1, (argc - 1) * sizeof *argv);
    return launch_program(files_compiler(), words);
}
