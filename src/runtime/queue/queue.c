#include "runtime/queue/queue.h"

#include "base/numbers.h"
#include "runtime/host/fork.h"
#include "runtime/host/trace.h"
#include "runtime/queue/command.h"

#include <stdlib.h>

static void destroy_queue(object *self)
{
    cl_command_queue queue = (cl_command_queue)self;
    lock_acquire(&self->context->queues_lock);
    fork_defer();
    *queue->link = queue->next;
    if (queue->next)
        queue->next->link = queue->link;
    fork_allow();
    lock_release(&self->context->queues_lock);
    object_drop(&queue->device->header);
    free(queue);
}

cl_command_queue queue_create(cl_context context, cl_device_id device,
                              cl_command_queue_properties flags)
{
    cl_command_queue queue = malloc(sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (struct _cl_command_queue){
        .device = device, .flags = flags, .generation = fork_generation()};
    object_init(&queue->header, OBJECT_QUEUE, context, destroy_queue);
    object_hold(&device->header);
    pool_lane_init(&queue->lane, device->workers);
    static atomic_uint count;
    queue->number = ++count;
    trace_new_queue(queue->number);

    lock_acquire(&context->queues_lock);
    fork_defer();
    queue->link = &context->queues;
    queue->next = context->queues;
    if (queue->next)
        queue->next->link = &queue->next;
    context->queues = queue;
    fork_allow();
    lock_release(&context->queues_lock);
    return queue;
}

cl_command_queue queue_next_in_context(cl_context context, cl_command_queue previous)
{
    lock_acquire(&context->queues_lock);
    cl_command_queue queue = previous ? previous->next : context->queues;
    while (queue && !object_try_hold(&queue->header))
        queue = queue->next;
    lock_release(&context->queues_lock);
    return queue;
}

bool queue_is_in_context(cl_context context, const void *pointer)
{
    lock_acquire(&context->queues_lock);
    cl_command_queue queue = context->queues;
    while (queue && queue != pointer)
        queue = queue->next;
    lock_release(&context->queues_lock);
    return queue;
}

cl_command_queue queue_default_on_device(cl_context context, cl_device_id device, bool retain)
{
    lock_acquire(&context->queues_lock);
    cl_command_queue queue = context->queues;
    while (queue && !(queue->is_default && queue->device == device &&
                      (!retain || object_try_hold(&queue->header))))
        queue = queue->next;
    lock_release(&context->queues_lock);
    if (queue && retain) {
        object_retain(&queue->header);
        object_drop(&queue->header);
    }
    return queue;
}

void queue_make_default(cl_command_queue queue)
{
    cl_context context = queue->header.context;
    lock_acquire(&context->queues_lock);
    for (cl_command_queue each = context->queues; each; each = each->next)
        if (each->device == queue->device)
            each->is_default = each == queue;
    lock_release(&context->queues_lock);
}

bool queue_survived_fork(cl_command_queue queue)
{
    if (atomic_load(&queue->generation) == fork_generation())
        return true;
    lock_acquire(&queue->order_lock);
    if (atomic_load(&queue->generation) != fork_generation() && !queue->oldest && !queue->newest) {
        queue->callbacks_due = 0;
        queue->lane.guests = 0;
        queue->generation = fork_generation();
    }
    lock_release(&queue->order_lock);
    return atomic_load(&queue->generation) == fork_generation();
}

void queue_append(command *self)
{
    cl_command_queue queue = self->event.queue;
    lock_acquire(&queue->order_lock);
    self->ticket = self->task.ticket = ++queue->last_ticket;
    self->older = queue->newest;
    *(self->older ? &self->older->newer : &queue->oldest) = self;
    queue->newest = self;

    if (self->after_all_earlier) {
        if (self->older)
            atomic_fetch_add(&self->blockers, 1);
    } else if (queue->barrier) {
        // The barrier cannot finish while the lock is held.
        atomic_fetch_add(&self->blockers, 1);
        self->edges[0].waiter = self;
        event_add_edge(&queue->barrier->event, &self->edges[0]);
    }
    if (self->before_all_later)
        queue->barrier = self;
    lock_release(&queue->order_lock);
}

// What is queued behind the command now will fail too. What is enqueued later will not.
static void note_failure(cl_command_queue queue, const command *failed)
{
    bool earlier_failure_matters = queue->oldest && queue->oldest->ticket <= queue->failed_through;
    queue->failed_after =
        earlier_failure_matters ? min_u64(queue->failed_after, failed->ticket) : failed->ticket;
    queue->failed_through = queue->last_ticket;
    if (failed->event.failure) {
        queue->untold_from =
            queue->untold_failure ? min_u64(queue->untold_from, failed->ticket) : failed->ticket;
        queue->untold_failure = failed->event.failure;
        queue->untold_through = max_u64(queue->untold_through, failed->ticket);
    }
}

command *queue_remove(command *self, cl_int status)
{
    cl_command_queue queue = self->event.queue;
    lock_acquire(&queue->order_lock);
    *(self->older ? &self->older->newer : &queue->oldest) = self->newer;
    *(self->newer ? &self->newer->older : &queue->newest) = self->older;
    if (queue->barrier == self)
        queue->barrier = NULL;
    if (status < 0 && !self->behind_failure)
        note_failure(queue, self);

    command *next =
        !self->older && self->newer && self->newer->after_all_earlier ? self->newer : NULL;
    if (next)
        next->behind_failure =
            next->ticket > queue->failed_after && next->ticket <= queue->failed_through;
    if (next && next->behind_failure && self->event.failure)
        next->event.failure = self->event.failure;
    atomic_store(&self->event.status, status);
    lock_release(&queue->order_lock);
    return next;
}

cl_int queue_take_failure(cl_command_queue queue, uint64_t last_ticket)
{
    if (!queue->untold_failure)
        return CL_SUCCESS;
    lock_acquire(&queue->order_lock);
    cl_int error = queue->untold_from <= last_ticket ? queue->untold_failure : CL_SUCCESS;
    if (queue->untold_through <= last_ticket)
        queue->untold_failure = CL_SUCCESS;
    else if (error)
        queue->untold_from = queue->untold_through;
    lock_release(&queue->order_lock);
    return error;
}

command *queue_find_unfinished(cl_command_queue queue, uint64_t *last_ticket)
{
    lock_acquire(&queue->order_lock);
    *last_ticket = min_u64(*last_ticket, queue->last_ticket);
    // Waiting for the newest saves a wake-up for each of the others, if it implies them.
    command *found = queue->newest;
    if (found && (!found->after_all_earlier || found->ticket > *last_ticket))
        found = queue->oldest->ticket <= *last_ticket ? queue->oldest : NULL;
    if (found)
        object_hold(&found->event.header);
    lock_release(&queue->order_lock);
    return found;
}
