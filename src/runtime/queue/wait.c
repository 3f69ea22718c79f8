#include "runtime/queue/wait.h"

#include "runtime/host/clock.h"
#include "runtime/queue/graph.h"
#include "runtime/queue/order.h"

enum {
    CALLBACK_PATIENCE_NANOSECONDS = 100 * 1000 * 1000
};

static bool is_finished(void *event)
{
    return event_finished(event);
}

static void help_until_finished(command *self, uint64_t first_ticket, uint64_t last_ticket)
{
    cl_event event = &self->event;
    pool_interest interest = {&event->queue->lane, first_ticket, last_ticket, is_finished, event};
    bool may_help = !event->queue->device->workers.confined;
    for (pool_task *task; may_help && !event_finished(event) && (task = pool_attend(&interest));)
        graph_run_as_guest(task, &interest);
    event_sleep_until_finished(event);
}

// OpenCL does not promise that callbacks have run when a wait returns, but programs assume it.
// Others wait while holding a lock that their callback takes, so the patience has an end.
static void let_callbacks_return(cl_command_queue queue)
{
    if (atomic_load(&queue->callbacks_due) == 0 || event_in_callback())
        return;
    uint64_t deadline = clock_nanoseconds() + CALLBACK_PATIENCE_NANOSECONDS;
    for (;;) {
        uint32_t due = atomic_load(&queue->callbacks_due);
        uint64_t now = clock_nanoseconds();
        if (due == 0 || now >= deadline)
            return;
        futex_wait(&queue->callbacks_due, due, deadline - now);
    }
}

cl_int wait_for_event(cl_event event)
{
    if (!event->queue) {
        event_sleep_until_finished(event);
        return event_status(event);
    }
    if (!queue_survived_fork(event->queue))
        return event_status_after_fork(event);

    command *self = (command *)event;
    if (!event_finished(event))
        help_until_finished(self, self->after_all_earlier ? 1 : self->ticket, self->ticket);
    order_observe(event);
    let_callbacks_return(event->queue);
    return event_status(event);
}

void wait_for_queue(cl_command_queue queue)
{
    lineage past;
    bool is_watched = shadow_is_kept();
    if (is_watched)
        order_past_of_queue(queue, &past);
    uint64_t last_ticket = UINT64_MAX;
    for (command *awaited; (awaited = queue_find_unfinished(queue, &last_ticket));) {
        help_until_finished(awaited, 1, last_ticket);
        object_drop(&awaited->event.header);
    }
    if (is_watched)
        history_observe(&past);
    let_callbacks_return(queue);
}

void wait_for_context(cl_context context)
{
    for (cl_command_queue next, queue = queue_next_in_context(context, NULL); queue; queue = next) {
        if (queue_survived_fork(queue))
            wait_for_queue(queue);
        next = queue_next_in_context(context, queue);
        object_drop(&queue->header);
    }
}
