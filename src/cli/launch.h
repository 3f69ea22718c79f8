// Hands over to another program. Each function returns the exit code for `weft`.
#pragma once

// Says why `path` cannot be used, from errno.
int launch_failed(const char *path);

// Replaces this process, and so returns only on failure.
int launch_program(const char *program, char **words);

// Ends as the program does, except that success becomes failure if WEFT_CHECK found something.
// Programs often ignore a failed event, so their own exit code does not tell of a finding.
int launch_checked(char **words);
