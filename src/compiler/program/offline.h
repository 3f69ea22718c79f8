// The compiler as a command, for tests and for looking at what a kernel becomes.
#pragma once

// Returns the exit code: 0, 1 for a program that does not compile, or 2 for a wrong command line.
int offline_run(int argc, char **argv);
