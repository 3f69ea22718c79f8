// The command line of the compiler, which is also that of `weft compile`.
#pragma once

#include "compiler/program/generate.h"

// These continue output_form.
enum {
    OUTPUT_FRONT_END = OUTPUT_SHARED_OBJECT + 1,
    OUTPUT_BINARY,
    OUTPUT_CHECK, // nothing, or with an output file the binary
};

typedef struct command {
    const char *path, *output_path, *options;
    int form;
    generate_order order; // without its binary and form
} command;

// Ends the process after --help, and with exit code 2 after a wrong command line.
command command_read(int argc, char **argv);
