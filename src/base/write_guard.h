// Keeps the driver's own writes from killing its host.
//
// Writing to a closed pipe raises SIGPIPE, and writing past RLIMIT_FSIZE raises SIGXFSZ. Between
// these calls such a write only fails. The host's handlers and signal mask stay as they were.
#pragma once

#include <signal.h>

typedef struct write_guard {
    sigset_t mask;    // of this thread, before
    sigset_t pending; // before, and so not the driver's doing
} write_guard;

write_guard write_guard_begin(void);
// Leaves errno as it is.
void write_guard_end(const write_guard *guard);

// As text_print to standard error, under a guard.
void write_guard_print(const char *format, ...) __attribute__((format(printf, 1, 2)));
