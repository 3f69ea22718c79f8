// The command line of the compiler, which is also that of `weft compile`.
#pragma once

#include "compiler/program/generate.h"

// These continue output_form.
enum {
    OUTPUT_FRONT_END = OUTPUT_SHARED_OBJECT + 1,
    OUTPUT_BINARY,
    OUTPUT_CHECK, // nothing but diagnostics
};

typedef struct command {
    const char *path;
    const char *output_path; // NULL for standard output
    byte_buffer options;
    int form;
    generate_order order; // without its binary and form
} command;

// Ends the process after --help, and with exit code 2 after a wrong command line.
command command_read(int argc, char **argv);
