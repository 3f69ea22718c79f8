// A child process that runs kernels under one setting of the driver, which reads its settings only
// once. If a kernel crashes or hangs, the next one gets a new process.
#pragma once

#include "differential/launch.h"

#include <sys/types.h>

typedef struct worker {
    const char *setting;     // NAME=VALUE, or empty
    unsigned patience;       // the seconds after which a run counts as a hang
    launch_results *results; // of the last run
    char *log;               // what the last run printed on standard error
    struct worker_request *request;
    pid_t process;
    int socket, log_file;
} worker; // set `setting` and `patience`, and leave the rest zero

// Returns NULL, or how the process failed.
const char *worker_run(worker *child, uint64_t seed, launch_size size, const char *source);
void worker_stop(worker *child);
