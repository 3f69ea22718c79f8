// The compiler as a command, for tests and for looking at what a kernel becomes.
#pragma once

// Ends the process with 0, with 1 for a program that does not compile, or with 2 for a wrong
// command line. Returns only if it cannot start.
int offline_run(int argc, char **argv);
