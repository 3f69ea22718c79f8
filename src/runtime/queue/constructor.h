// Constructs a C++ program's program-scope objects, before the first launch on each device.
#pragma once

#include "runtime/core/context.h"
#include "runtime/core/unit.h"

// Does nothing if the program has no constructors or they have run on this copy; waits if they are
// running. On failure, tells the context and returns false; the next launch tries again.
bool constructor_run_once(unit *executable, variable_copy *copy, cl_context context,
                          const kernel_import *imports);
