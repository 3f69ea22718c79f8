// Commands: events with work to do.
//
// A module that defines a kind of command does this:
//
//     command *self = command_create(request, &my_kind, sizeof(my_payload), 1);
//     if (self) {
//         *(my_payload *)self->payload = (my_payload){...};
//         command_hold(self, &buffer->header);
//     }
//     return self; // the entry point passes it to enqueue_submit
#pragma once

#include "runtime/queue/event.h"

typedef struct command command;

enum {
    // The status of a launch in which WEFT_CHECK found a fault. Its event gets CL_OUT_OF_RESOURCES,
    // but later calls do not fail, so that one run of a program finds the faults of all kernels.
    COMMAND_HAS_FINDINGS = CL_INT_MIN
};

// Every function is optional. The first two return CL_SUCCESS, or the negative status with which
// the command fails, having told context_report_failure why. They run on a worker or on a thread
// that waits for the command, with no lock held, and not at all if something that it waited for has
// failed.
typedef struct command_kind {
    cl_int (*prepare)(command *self); // before the profiling start time: a first compile, say
    cl_int (*run)(command *self);     // all the work; may call command_run_range
    void (*dispose)(command *self);   // frees what the payload owns; always called, once
} command_kind;

// The arguments that all clEnqueue* calls share.
typedef struct command_request {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
    bool blocking;
} command_request;

struct command {
    struct _cl_event event;
    void *payload; // uninitialised, and aligned to WEFT_ALIGNMENT
    // Set this before submitting if `prepare` and `run` surely take only microseconds and never
    // wait. The command then runs inside the enqueue call, if nothing holds it back.
    bool tiny;

    // The rest belongs to the graph.
    bool after_all_earlier; // as is every command of an in-order queue
    bool before_all_later;
    bool behind_failure;  // an earlier command of its queue failed while it stood there
    atomic_bool doomed;   // an event that it waited for failed
    atomic_uint blockers; // what it still waits for
    unsigned held_count;
    uint64_t ticket; // its place in the queue, from one
    const command_kind *kind;
    pool_task task;
    command *older, *newer; // in its queue
    command *next_ready;
    object **held;
    event_edge edges[]; // the queue's barrier, then the wait list
};

// Has room for `hold_count` calls of command_hold. Returns NULL when memory runs out.
command *command_create(const command_request *request, const command_kind *kind,
                        size_t payload_bytes, unsigned hold_count);
// A command that only takes its place in the order: a marker, barrier, map, unmap or migration.
// It holds `held`, which may be NULL.
command *command_create_empty(const command_request *request, object *held);
// What the trace calls the command: `task.name` if its maker has set that, or else its type.
const char *command_name(const command *self);
// Keeps an object alive until the command has finished.
void command_hold(command *self, object *held);
// Disposes of a command that will not be submitted.
void command_discard(command *self);

// For `run`: shares a range among the device's workers and returns when it is done, with
// CL_SUCCESS, or with CL_OUT_OF_RESOURCES (already reported) if there is no memory for it.
cl_int command_run_range(command *self, const pool_range *range);

// Frees the payload and drops the held objects. Only the event remains.
void command_dispose(command *self);
