// The dependency graph: when commands run, on which thread, and how failure spreads.
//
// A command counts its blockers. Whoever removes the last one runs it, fails it or gives it to the
// pool, always from a loop and never by recursion, so that a chain of any length uses no stack.
#pragma once

#include "runtime/queue/command.h"

// Enters the command into the graph, which takes over the creator's hold. A blocking request runs
// here if it can, since its caller would only wait otherwise.
void graph_submit(command *self, const command_request *request);

// Runs a command that a guest has taken from the pool, and those of its interest that follow.
void graph_run_as_guest(pool_task *task, const pool_interest *interest);

// Sets a user event's final status, and starts or fails the commands that waited for it.
void graph_finish_user_event(cl_event event, cl_int status);
