// Events: a status, and the commands and callbacks that wait for it.
#pragma once

#include "runtime/queue/queue.h"

typedef void(CL_CALLBACK *event_function)(cl_event event, cl_int status, void *user_data);

// One command's wait for one event. It lies in the command's memory.
typedef struct event_edge {
    struct command *waiter;
    struct event_edge *next;
} event_edge;

typedef enum event_time {
    TIME_QUEUED,
    TIME_STARTED,
    TIME_ENDED,
    TIME_COUNT,
} event_time;

struct _cl_event {
    object header;
    cl_command_queue queue; // held; NULL for a user event
    cl_command_type type;
    _Atomic uint32_t status; // a cl_int; commands are submitted as soon as they are enqueued
    // If it fails because a command did, be that its own, the error for the host to hear of.
    // Zero where the cause is a user event, which the host has set itself.
    _Atomic cl_int failure;
    atomic_bool has_sleepers;
    atomic_bool decided; // a user event's status has been chosen
    bool profiled;
    history_entry *history; // a command's, under WEFT_CHECK=race; see order.h
    _Atomic(event_edge *) edges;
    lock callback_lock;
    _Atomic(struct event_callback *) callbacks;
    cl_ulong times[TIME_COUNT];
};

void event_init(cl_event event, cl_context context, cl_command_queue queue, cl_command_type type);
// Returns NULL when memory runs out.
cl_event event_create_user(cl_context context);

static inline cl_int event_status(cl_event event)
{
    return (cl_int)atomic_load(&event->status);
}

static inline bool event_finished(cl_event event)
{
    return event_status(event) <= CL_COMPLETE;
}

// As event_status, but in a forked child a command that stayed with the parent has failed.
cl_int event_status_after_fork(cl_event event);

// Returns false, and adds nothing, if the event has finished.
bool event_add_edge(cl_event event, event_edge *edge);
// For an event whose final status is stored: wakes its sleepers and returns its edges, oldest
// first.
event_edge *event_close(cl_event event);
void event_sleep_until_finished(cl_event event);

// Calls `function` at once if the event has reached `status`. Returns false when memory runs out.
bool event_add_callback(cl_event event, cl_int status, event_function function, void *user_data);
// Calls, once each, the callbacks whose status has been reached.
void event_run_callbacks(cl_event event);
// Whether this thread is inside an event's callback.
bool event_in_callback(void);
