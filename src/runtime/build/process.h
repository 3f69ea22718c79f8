// Finds weft-compiler and starts it without the host noticing.
//
// The process is nobody's child here: it raises no SIGCHLD and never shows in wait(). It has its
// own process group, default signal handling, none of the host's descriptors, and of the
// environment only the WEFT_* variables and LD_LIBRARY_PATH.
#pragma once

#include <sys/types.h>

// The absolute path of the compiler, which lies beside the driver library. It may not exist.
const char *process_compiler_path(void);

// What the compiler is to generate code for: the value of WEFT_CPU, or the host's description.
const char *process_target_cpu(void);

// `socket` becomes the compiler's MESSAGE_SOCKET and `errors` its standard error; both must be
// above MESSAGE_SOCKET. Returns zero or an errno value.
int process_start(int socket, int errors, pid_t *id);

// Call once the compiler's socket is closed. A host that is init or a subreaper adopts the compiler
// after all, and this keeps zombies from piling up there.
void process_forget(pid_t id);
