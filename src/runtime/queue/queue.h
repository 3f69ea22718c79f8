// Command queues: the order of the commands that have not finished.
#pragma once

#include "runtime/core/context.h"
#include "runtime/host/lock.h"
#include "runtime/pool/pool.h"
#include "runtime/shadow/history.h"

enum {
    QUEUE_SUPPORTED_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE
};

struct _cl_command_queue {
    object header;
    cl_device_id device; // held
    _Atomic cl_command_queue_properties flags;
    cl_queue_properties properties[7]; // as given, with the final zero
    size_t property_length;
    cl_command_queue next, *link; // in the context's list; `*link` is this queue
    cl_uint device_bytes;         // CL_QUEUE_SIZE of a queue on the device
    bool is_default; // such a queue is its device's default; the context's queues_lock guards this
    bool only_records; // for a command buffer, which takes each command through its event
    unsigned number;   // in the trace
    pool_lane lane;
    _Atomic uint32_t callbacks_due; // finished commands whose callbacks have yet to return
    _Atomic uint32_t generation;    // the fork_generation in which it was last found usable
    _Atomic cl_int untold_failure;  // see queue_take_failure; changes under order_lock

    lock order_lock; // guards the rest
    struct command *oldest, *newest;
    struct command *barrier; // the newest unfinished one, if the queue is out of order
    uint64_t last_ticket;
    uint64_t failed_after, failed_through; // the tickets that stood behind a failed command
    uint64_t untold_from, untold_through;  // the tickets that untold_failure stands for

    lineage past, past_of_barrier; // order.c's own
};

// Returns NULL when memory runs out.
cl_command_queue queue_create(cl_context context, cl_device_id device,
                              cl_command_queue_properties flags);

// Returns, held, the context's queue after `previous`, or its first if that is NULL, or NULL.
cl_command_queue queue_next_in_context(cl_context context, cl_command_queue previous);

// Whether `pointer`, which may be anything, is one of the context's queues.
bool queue_is_in_context(cl_context context, const void *pointer);

// Returns the device's default queue on the device, or NULL. With `retain`, the application gets a
// reference to it.
cl_command_queue queue_default_on_device(cl_context context, cl_device_id device, bool retain);
void queue_make_default(cl_command_queue queue);

// False in a forked child if the queue had work in flight, which stayed with the parent's threads.
bool queue_survived_fork(cl_command_queue queue);

// Gives the command its ticket and its place, and counts what it must wait for in the queue.
void queue_append(struct command *self);
// Removes a command and publishes its final status. Returns the command that was waiting to become
// the oldest, if there is one.
struct command *queue_remove(struct command *self, cl_int status);
// Returns the error of the commands that have failed since the last such call, other than through a
// user event, or CL_SUCCESS. Those with a ticket above `last_ticket` are left for a later call.
cl_int queue_take_failure(cl_command_queue queue, uint64_t last_ticket);
// Lowers `*last_ticket` to the newest ticket issued. Returns, held, an unfinished command with a
// ticket up to that, or NULL if there is none.
struct command *queue_find_unfinished(cl_command_queue queue, uint64_t *last_ticket);
