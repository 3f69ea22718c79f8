// The commands of `weft`. Each takes the command line from its own name on, and returns the exit
// code. weft.1 describes them.
#pragma once

enum {
    EXIT_USAGE = 2
};

int command_run(int argc, char **argv);
int command_compile(int argc, char **argv);
int command_cache(int argc, char **argv);
int command_doctor(int argc, char **argv);

// Prints the usage: to standard output if `argument` asks for help, or else as an error. Returns
// the exit code.
int command_usage(const char *usage, const char *argument);
