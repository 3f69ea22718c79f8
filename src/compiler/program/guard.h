// Keeps a hostile or runaway source from harming more than this process.
//
// Past a limit, and on any crash, the process says why on standard error and ends. The driver
// library puts those words in the build log.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// Limits the process's memory, and starts `work` on a thread with a very large stack.
bool guard_start_thread(pthread_t *thread, void *(*work)(void *), void *argument);
