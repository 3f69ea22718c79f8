// The command that runs a kernel over an NDRange.
//
// Its code is chosen, and compiled if need be, when the command is about to run, so an enqueue call
// never waits for the compiler and a long burst of launches still earns better code on the way.
// Making and running one takes no lock and, once the code exists, allocates nothing of its own.
// It may run many times, though not at once, as a step of a command buffer.
#pragma once

#include "runtime/core/kernel.h"
#include "runtime/core/ndrange.h"
#include "runtime/queue/children.h"

// Copies the kernel's arguments. The range has a local size, and may have no items. Returns NULL
// when memory runs out.
command *launch_create(const command_request *request, cl_kernel kernel,
                       const kernel_target *target, const ndrange *range);

// A kernel that runs within another launch, such as a block that one has enqueued.
typedef struct block_launch {
    variant_set *variants;
    ndrange range;
    const char *arguments;
    uint64_t local_extent;
} block_launch;

// Runs the block's own items, as part of its family's command, and returns their status.
cl_int launch_run_block(const block_launch *block, weft_parent self);

// Says that the host has made a kernel object, and so will probably launch it.
void launch_expect(cl_kernel kernel);
