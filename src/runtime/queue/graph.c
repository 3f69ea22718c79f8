#include "runtime/queue/graph.h"

#include "isa/cpu.h"
#include "runtime/host/cancellation.h"
#include "runtime/host/clock.h"
#include "runtime/host/trace.h"
#include "runtime/queue/order.h"

// One thread's pass through the graph.
typedef struct walk {
    // What this thread may run of the commands that it unblocks; NULL for nothing. A worker may run
    // its whole lane, a guest what it waits for.
    const pool_interest *interest;
    command *next;    // to run here
    command *failing; // to fail here, linked by next_ready
} walk;

static command *command_of(pool_task *task)
{
    return (command *)((char *)task - offsetof(command, task));
}

static void run_on_worker(pool_task *task);

static void fail_here(walk *pass, command *self)
{
    self->next_ready = pass->failing;
    pass->failing = self;
}

static void hand_to_pool(walk *pass, command *self)
{
    self->task.run = run_on_worker;
    if (pool_submit(&self->task))
        return;
    context_report_failure(self->event.header.context,
                           "a command failed: no worker thread could start");
    atomic_store(&self->event.failure, CL_OUT_OF_RESOURCES);
    fail_here(pass, self);
}

static bool must_fail(command *self)
{
    return self->behind_failure || atomic_load(&self->doomed);
}

static void doom(command *self, cl_event failed)
{
    if (failed->failure)
        self->event.failure = failed->failure;
    atomic_store(&self->doomed, true);
}

static void unblock(walk *pass, command *self)
{
    if (atomic_fetch_sub(&self->blockers, 1) != 1)
        return;
    if (must_fail(self))
        fail_here(pass, self);
    else if (!pass->next && pass->interest &&
             pool_is_of_interest(pass->interest, self->task.lane, self->task.ticket))
        pass->next = self;
    else
        hand_to_pool(pass, self);
}

static void unblock_waiters(walk *pass, cl_event event, cl_int status)
{
    for (event_edge *next, *edge = event_close(event); edge; edge = next) {
        next = edge->next;
        if (status < 0)
            doom(edge->waiter, event);
        unblock(pass, edge->waiter);
    }
}

static void give_up_next(walk *pass)
{
    command *next = pass->next;
    pass->next = NULL;
    if (next)
        hand_to_pool(pass, next);
}

static void deliver_callbacks(pool_task *task)
{
    cl_event event = &command_of(task)->event;
    event_run_callbacks(event);
    if (atomic_fetch_sub(&event->queue->callbacks_due, 1) == 1)
        futex_wake_all(&event->queue->callbacks_due);
    object_drop(&event->header);
}

// Callbacks belong on a worker: a thread of the host may hold a lock that they take. And since a
// callback may wait for later commands, this thread must not be keeping one for itself.
static void arrange_callbacks(walk *pass, command *self)
{
    self->task.run = deliver_callbacks;
    self->task.ticket = 0;
    if (!pool_on_worker() && pool_submit(&self->task))
        return;
    give_up_next(pass);
    deliver_callbacks(&self->task);
}

static void finish(walk *pass, command *self, cl_int status)
{
    cl_event event = &self->event;
    command_dispose(self);
    bool has_callbacks = atomic_load(&event->callbacks);
    if (has_callbacks)
        atomic_fetch_add(&event->queue->callbacks_due, 1);

    command *next_in_order = queue_remove(self, status);
    if (next_in_order)
        unblock(pass, next_in_order);
    unblock_waiters(pass, event, status);

    if (!has_callbacks && atomic_load(&event->callbacks)) {
        has_callbacks = true;
        atomic_fetch_add(&event->queue->callbacks_due, 1);
    }
    if (has_callbacks)
        arrange_callbacks(pass, self);
    else
        object_drop(&event->header);
}

static void note_time(cl_event event, event_time which)
{
    if (event->profiled)
        event->times[which] = clock_nanoseconds();
}

static cl_int prepare_and_run(command *self)
{
    cl_event event = &self->event;
    cl_int status = self->kind->prepare ? self->kind->prepare(self) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;
    atomic_store_explicit(&event->status, CL_RUNNING, memory_order_release);
    event_run_callbacks(event);

    uint64_t traced = trace_begin();
    if (traced)
        self->task.name = command_name(self);
    note_time(event, TIME_STARTED);
    if (self->kind->run) {
        cpu_float_state saved = cpu_float_enter();
        status = self->kind->run(self);
        cpu_float_leave(saved);
    }
    note_time(event, TIME_ENDED);
    trace_on_queue(event->queue->number, !self->after_all_earlier, self->task.name, traced);
    return status;
}

static cl_int execute(command *self)
{
    int cancellation = cancellation_defer();
    cl_int status = prepare_and_run(self);
    if (self->event.history)
        status = order_close(self, status);
    cancellation_allow(cancellation);
    if (status == COMMAND_HAS_FINDINGS)
        return CL_OUT_OF_RESOURCES;
    if (status < 0)
        self->event.failure = status == CL_OUT_OF_HOST_MEMORY ? status : CL_OUT_OF_RESOURCES;
    return status;
}

// Failures are settled before anything else, and on the thread that caused them, so that the
// application finds its queues usable again as soon as it can know of one.
static void walk_graph(walk *pass)
{
    while (pass->failing || pass->next) {
        command *self = pass->failing;
        if (self) {
            pass->failing = self->next_ready;
            if (self->event.history)
                order_close(self, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
            finish(pass, self,
                   must_fail(self) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                   : CL_OUT_OF_RESOURCES);
            continue;
        }
        self = pass->next;
        pass->next = NULL;
        finish(pass, self, execute(self));
        // One busy queue must not keep a worker from the others.
        if (pool_has_backlog() && pool_on_worker())
            give_up_next(pass);
    }
}

static void run_on_worker(pool_task *task)
{
    pool_interest whole_lane = {.lane = task->lane, .last_ticket = UINT64_MAX};
    graph_run_as_guest(task, &whole_lane);
}

void graph_run_as_guest(pool_task *task, const pool_interest *interest)
{
    walk_graph(&(walk){.interest = interest, .next = command_of(task)});
}

static void add_wait_list(command *self, const command_request *request)
{
    for (cl_uint i = 0; i < request->wait_count; i++) {
        cl_event awaited = request->wait_list[i];
        if (event_status_after_fork(awaited) > CL_COMPLETE) {
            event_edge *edge = &self->edges[1 + i];
            edge->waiter = self;
            atomic_fetch_add(&self->blockers, 1);
            if (event_add_edge(awaited, edge))
                continue;
            atomic_fetch_sub(&self->blockers, 1);
        }
        if (event_status_after_fork(awaited) < 0)
            doom(self, awaited);
    }
}

// A callback that enqueues its own successor would never let its thread go if that ran at once.
static bool may_run_on_caller(const command *self, const command_request *request)
{
    if (request->queue->device->workers.confined && self->kind->run)
        return false;
    return request->blocking || (self->tiny && !event_in_callback());
}

void graph_submit(command *self, const command_request *request)
{
    add_wait_list(self, request);
    if (self->event.history)
        order_append(self, request);
    else
        queue_append(self);

    walk pass = {0};
    bool is_ready = atomic_load(&self->blockers) == 1;
    if (!is_ready)
        pool_note_lined_up(self->task.lane);
    if (is_ready && !must_fail(self) && may_run_on_caller(self, request))
        pass.next = self;
    else
        unblock(&pass, self);
    walk_graph(&pass);
}

void graph_finish_user_event(cl_event event, cl_int status)
{
    // As soon as the status shows, another thread may release the event.
    object_hold(&event->header);
    if (shadow_is_kept())
        history_open_gate();
    atomic_store(&event->status, status);
    walk pass = {0};
    unblock_waiters(&pass, event, status);
    walk_graph(&pass);
    event_run_callbacks(event);
    object_drop(&event->header);
}
