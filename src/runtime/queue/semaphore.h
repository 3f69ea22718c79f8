// Binary semaphores (cl_khr_semaphore).
//
// Signals and waits pair up in the order in which they are enqueued, whichever of a pair comes
// first. A wait then depends on its signal as on any event, so no thread blocks.
#pragma once

#include "runtime/queue/command.h"

enum {
    SEMAPHORE_MAX_PROPERTIES = 2 + 3 + 1
};

struct _cl_semaphore_khr {
    object header;
    cl_device_id device;                                // the context holds it
    cl_properties properties[SEMAPHORE_MAX_PROPERTIES]; // as given, with the final zero
    size_t property_length;
    atomic_bool signalled;
    lock pairing_lock;
    // Held: a signal's event that no wait has taken, or a user event that an early wait depends on.
    cl_event unpaired;
};

// Returns NULL when memory runs out.
cl_semaphore_khr semaphore_create(cl_context context, cl_device_id device);

// Makes the command of a CL_COMMAND_SEMAPHORE_SIGNAL_KHR or CL_COMMAND_SEMAPHORE_WAIT_KHR request.
// Returns NULL when memory runs out.
command *semaphore_command(const command_request *request, const cl_semaphore_khr *semaphores,
                           cl_uint count);

// Pairs a signal command, which must be submitted next. Returns false when memory runs out.
bool semaphore_pair_signal(cl_semaphore_khr semaphore, cl_event signal);
// Returns, held, the event that the next wait must depend on, or NULL when memory runs out.
cl_event semaphore_pair_wait(cl_semaphore_khr semaphore);
