// The command that runs a kernel over an NDRange.
//
// Its code is chosen, and compiled if need be, when the command is about to run, so an enqueue call
// never waits for the compiler and a long burst of launches still earns better code on the way.
// Making and running one takes no lock and, once the code exists, allocates nothing of its own.
#pragma once

#include "runtime/core/kernel.h"
#include "runtime/core/ndrange.h"
#include "runtime/queue/command.h"

// Copies the kernel's arguments, all of which are set. The range has a local size and at least one
// item. Returns NULL when memory runs out.
command *launch_create(const command_request *request, cl_kernel kernel,
                       const kernel_target *target, const ndrange *range);
