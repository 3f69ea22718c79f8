// The runtime's half of the reference executor (WEFT_EXECUTOR=reference).
//
// It calls the untransformed kernel through libffi, on a fibre for each item that waits at a
// barrier. Groups run one at a time in the whole process, and their items in order of id, so every
// run is the same. weft/reference.h describes the code that it runs.
#pragma once

#include "runtime/build/loader.h"
#include "runtime/shadow/footprint.h"

// Runs a whole NDRange on the calling thread. `local` has room for the `local` arguments. Code
// for the race checker adds to the list `touched`. Returns NULL, or why the launch could not run to
// its end.
const char *reference_run(const kernel_code *code, const kernel_signature *kernel,
                          const weft_launch *launch, void *local, footprint **touched);

// The primitives of kernels/primitives.h, for the item that is running.
const weft_launch *reference_launch(void);
uint64_t reference_global_id(uint32_t dimension);
uint64_t reference_local_id(uint32_t dimension);
uint64_t reference_group_id(uint32_t dimension);
uint64_t reference_local_size(uint32_t dimension);
bool reference_is_local(const void *address);
bool reference_is_private(const void *address);
void reference_barrier(void);
// WEFT_RETURN_SYMBOL.
void reference_return(void);

// For meetings.h: the running item's linear local id, and the way to let others run.
uint32_t reference_linear_id(void);
void reference_yield(void);
// Ends the run: no item goes on, and reference_run returns.
_Noreturn void reference_abandon(void);
