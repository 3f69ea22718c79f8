#include "runtime/queue/event.h"

#include "runtime/queue/order.h"

#include <stdlib.h>

typedef struct event_callback {
    event_function function;
    void *user_data;
    cl_int status; // the one awaited, and then the one to report
    cl_event event;
    struct event_callback *next;
} event_callback;

// Callbacks that this thread has yet to call. One that causes another returns before that runs, so
// that chains of callbacks use no stack.
static _Thread_local struct {
    event_callback *first, *last;
    bool running;
} due;

// Ends the edges of an event that takes no more.
static event_edge closed;

static void destroy_event(object *self)
{
    cl_event event = (cl_event)self;
    for (event_callback *next, *each = event->callbacks; each; each = next) {
        next = each->next;
        free(each);
    }
    if (event->queue)
        object_drop(&event->queue->header);
    free(event);
}

void event_init(cl_event event, cl_context context, cl_command_queue queue, cl_command_type type)
{
    *event = (struct _cl_event){.queue = queue, .type = type, .status = CL_SUBMITTED};
    object_init(&event->header, OBJECT_EVENT, context, destroy_event);
    if (queue)
        object_hold(&queue->header);
}

cl_event event_create_user(cl_context context)
{
    cl_event event = malloc(sizeof *event);
    if (event)
        event_init(event, context, NULL, CL_COMMAND_USER);
    return event;
}

cl_int event_status_after_fork(cl_event event)
{
    cl_int status = event_status(event);
    bool lost = status > CL_COMPLETE && event->queue && !queue_survived_fork(event->queue);
    return lost ? CL_OUT_OF_RESOURCES : status;
}

bool event_add_edge(cl_event event, event_edge *edge)
{
    edge->next = atomic_load(&event->edges);
    while (edge->next != &closed)
        if (atomic_compare_exchange_weak(&event->edges, &edge->next, edge))
            return true;
    return false;
}

event_edge *event_close(cl_event event)
{
    if (atomic_load(&event->has_sleepers))
        futex_wake_all(&event->status);
    event_edge *reversed = NULL;
    for (event_edge *next, *edge = atomic_exchange(&event->edges, &closed); edge; edge = next) {
        next = edge->next;
        edge->next = reversed;
        reversed = edge;
    }
    return reversed;
}

void event_sleep_until_finished(cl_event event)
{
    if (event_finished(event))
        return;
    atomic_store(&event->has_sleepers, true);
    for (cl_int status; (status = event_status(event)) > CL_COMPLETE;)
        futex_wait(&event->status, status, FUTEX_FOREVER);
}

// Moves the callbacks whose status has been reached to this thread's list, oldest first.
static void collect_callbacks(cl_event event)
{
    event_callback *reached = NULL, *waiting = NULL, **waiting_end = &waiting;
    lock_acquire(&event->callback_lock);
    cl_int status = event_status(event);
    for (event_callback *next, *each = event->callbacks; each; each = next) {
        next = each->next;
        if (status <= each->status) {
            each->next = reached;
            reached = each;
        } else {
            *waiting_end = each;
            waiting_end = &each->next;
        }
    }
    *waiting_end = NULL;
    event->callbacks = waiting;
    lock_release(&event->callback_lock);

    for (; reached; reached = reached->next) {
        object_hold(&event->header);
        if (status < 0)
            reached->status = status;
        *(due.first ? &due.last->next : &due.first) = reached;
        due.last = reached;
    }
}

void event_run_callbacks(cl_event event)
{
    if (!atomic_load(&event->callbacks))
        return;
    collect_callbacks(event);
    if (due.running)
        return;
    due.running = true;
    while (due.first) {
        event_callback *callback = due.first;
        due.first = callback->next;
        if (callback->status <= CL_RUNNING)
            order_observe(callback->event);
        callback->function(callback->event, callback->status, callback->user_data);
        object_drop(&callback->event->header);
        free(callback);
    }
    due.running = false;
}

bool event_add_callback(cl_event event, cl_int status, event_function function, void *user_data)
{
    event_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return false;
    // Once it is in the list, the callback may run elsewhere and release the last reference.
    object_hold(&event->header);
    lock_acquire(&event->callback_lock);
    *callback = (event_callback){function, user_data, status, event, event->callbacks};
    event->callbacks = callback;
    lock_release(&event->callback_lock);
    if (event_status(event) <= status)
        event_run_callbacks(event);
    object_drop(&event->header);
    return true;
}

bool event_in_callback(void)
{
    return due.running;
}
