#include "runtime/queue/semaphore.h"

#include "runtime/queue/graph.h"

#include <stdlib.h>

static void destroy(object *self)
{
    cl_semaphore_khr semaphore = (cl_semaphore_khr)self;
    if (semaphore->unpaired)
        object_drop(&semaphore->unpaired->header);
    free(semaphore);
}

cl_semaphore_khr semaphore_create(cl_context context, cl_device_id device)
{
    cl_semaphore_khr semaphore = calloc(1, sizeof *semaphore);
    if (semaphore) {
        object_init(&semaphore->header, OBJECT_SEMAPHORE, context, destroy);
        semaphore->device = device;
    }
    return semaphore;
}

static cl_int set_states(command *self)
{
    for (unsigned i = 0; i < self->held_count; i++)
        atomic_store(&((cl_semaphore_khr)self->held[i])->signalled,
                     self->event.type == CL_COMMAND_SEMAPHORE_SIGNAL_KHR);
    return CL_SUCCESS;
}

command *semaphore_command(const command_request *request, const cl_semaphore_khr *semaphores,
                           cl_uint count)
{
    static const command_kind kind = {.run = set_states};
    command *self = command_create(request, &kind, 0, count);
    if (!self)
        return NULL;
    for (cl_uint i = 0; i < count; i++)
        command_hold(self, &semaphores[i]->header);
    self->tiny = true;
    return self;
}

// Returns a user event with one hold and no reference, or NULL.
static cl_event create_gate(cl_context context)
{
    cl_event gate = event_create_user(context);
    if (gate) {
        object_hold(&gate->header);
        object_release(&gate->header);
    }
    return gate;
}

static bool is_gate(cl_event event)
{
    return event && !event->queue;
}

static void CL_CALLBACK open_gate(cl_event signal, cl_int status, void *gate)
{
    ((cl_event)gate)->failure = signal->failure;
    graph_finish_user_event(gate, status);
    object_drop(gate);
}

bool semaphore_pair_signal(cl_semaphore_khr semaphore, cl_event signal)
{
    lock_acquire(&semaphore->pairing_lock);
    cl_event earlier = semaphore->unpaired;
    semaphore->unpaired = is_gate(earlier) ? NULL : signal;
    if (semaphore->unpaired)
        object_hold(&signal->header);
    lock_release(&semaphore->pairing_lock);

    if (!is_gate(earlier)) {
        if (earlier)
            object_drop(&earlier->header);
        return true;
    }
    if (event_add_callback(signal, CL_COMPLETE, open_gate, earlier))
        return true;
    open_gate(signal, CL_OUT_OF_HOST_MEMORY, earlier);
    return false;
}

cl_event semaphore_pair_wait(cl_semaphore_khr semaphore)
{
    lock_acquire(&semaphore->pairing_lock);
    if (!semaphore->unpaired)
        semaphore->unpaired = create_gate(semaphore->header.context);
    cl_event awaited = semaphore->unpaired;
    if (is_gate(awaited))
        object_hold(&awaited->header);
    else
        semaphore->unpaired = NULL;
    lock_release(&semaphore->pairing_lock);
    return awaited;
}
