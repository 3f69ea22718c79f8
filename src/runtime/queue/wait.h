// Waiting for commands. The waiting thread runs what it waits for, if it gets there before a
// worker.
#pragma once

#include "runtime/queue/event.h"

// Returns the event's final status. The caller keeps the event alive.
cl_int wait_for_event(cl_event event);
// Waits for every command enqueued so far.
void wait_for_queue(cl_command_queue queue);
void wait_for_context(cl_context context);
