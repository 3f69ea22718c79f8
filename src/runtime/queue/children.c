#include "runtime/queue/children.h"

#include "base/numbers.h"
#include "protocol/capabilities.h"
#include "protocol/options.h"
#include "runtime/host/clock.h"
#include "runtime/queue/launch.h"
#include "runtime/shadow/unwritten.h"

#include <stdlib.h>
#include <string.h>

typedef struct child child;

// One child's wait for one event. It lies in the waiter's memory.
typedef struct wait {
    child *waiter;
    struct wait *next;
} wait;

// A kernel, a marker or a user event, and the event that stands for it.
struct child {
    child *next, **link; // among the family's members
    child *next_ready, *parent;
    size_t bytes;
    unsigned references; // the kernels', and one until it has finished
    unsigned blockers;   // events that it waits for
    unsigned open;       // itself and its unfinished children
    bool is_user_event;
    cl_int status; // what it will finish with
    wait *waiters;
    uint64_t started, ended, completed;
    uint64_t *times; // where a kernel wants them

    block_launch launch; // its `variants` are NULL unless this is a kernel
    wait waits[];        // then the argument block, then the captures
};

static child *child_of(uint64_t event)
{
    return event == WEFT_NO_EVENT ? NULL : (child *)event;
}

// The following functions need the family's lock.

static child *add_member(family *self, size_t extra_bytes)
{
    size_t bytes = sizeof(child) + extra_bytes;
    child *member = bytes <= LIMIT_DEVICE_QUEUE_BYTES - self->bytes ? malloc(bytes) : NULL;
    if (!member)
        return NULL;
    *member = (child){self->members, &self->members, .bytes = bytes, .references = 1, .open = 1};
    if (member->next)
        member->next->link = &member->next;
    self->members = member;
    self->bytes += bytes;
    return member;
}

static void release(family *self, child *member)
{
    if (--member->references)
        return;
    *member->link = member->next;
    if (member->next)
        member->next->link = member->link;
    self->bytes -= member->bytes;
    free(member);
}

static void make_ready(family *self, child *member)
{
    *(self->first_ready ? &self->last_ready->next_ready : &self->first_ready) = member;
    self->last_ready = member;
}

static void report_times(const child *member)
{
    if (!member->times)
        return;
    if (shadow_is_kept())
        unwritten_clear(member->times, 2 * sizeof *member->times);
    member->times[0] = member->ended - member->started;
    member->times[1] = member->completed - member->started;
}

static void pass_on_failure(cl_int *status, cl_int other)
{
    if (*status == CL_SUCCESS)
        *status = other;
}

// Ends the member's own work. It finishes with its last child, and may be its parent's last.
static void close_member(family *self, child *member)
{
    for (child *parent; member && --member->open == 0; member = parent) {
        member->completed = clock_nanoseconds();
        report_times(member);
        for (wait *edge = member->waiters; edge; edge = edge->next) {
            if (member->status < 0)
                edge->waiter->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
            if (--edge->waiter->blockers == 0)
                make_ready(self, edge->waiter);
        }
        parent = member->parent;
        if (!member->is_user_event)
            pass_on_failure(parent ? &parent->status : &self->status, member->status);
        release(self, member);
    }
}

static void add_waits(family *self, child *member, uint32_t count, const uint64_t *events)
{
    for (uint32_t i = 0; i < count; i++) {
        child *awaited = child_of(events[i]);
        if (awaited->open) {
            member->waits[i] = (wait){member, awaited->waiters};
            awaited->waiters = &member->waits[i];
            member->blockers++;
        } else if (awaited->status < 0) {
            member->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
    }
    if (!member->blockers)
        make_ready(self, member);
}

// Checking and copying a block need no lock.

static bool read_range(const family *self, const weft_block *block, block_launch *launch)
{
    const weft_ndrange *given = block->range;
    if (block->number >= self->executable->binary->kernel_count || given->dimensions - 1 > 2)
        return false;
    launch->variants = &self->executable->kernels[block->number];
    ndrange *range = &launch->range;
    *range = (ndrange){given->dimensions, {0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
    uint64_t items = 1;
    for (unsigned d = 0; d < range->dimensions; d++) {
        range->offset[d] = given->offset[d];
        range->global[d] = given->global_size[d];
        range->local[d] = min_u64(given->local_size[d], LIMIT_WORK_GROUP_ITEMS + 1);
        if (range->global[d] > UINT64_MAX - range->offset[d] ||
            __builtin_mul_overflow(items, range->global[d], &items))
            return false;
    }
    const kernel_signature *kernel = launch->variants->signature;
    if (!items)
        *range = (ndrange){1, {0, 0, 0}, {0, 1, 1}, {1, 1, 1}};
    else if (!ndrange_volume(range->local))
        ndrange_choose_local_size(range, kernel, self->root->event.queue->device->workers.size);
    return ndrange_volume(range->local) <= LIMIT_WORK_GROUP_ITEMS &&
           (!(kernel->flags & KERNEL_UNIFORM_GROUPS) || ndrange_is_uniform(range));
}

static int check_block(const family *self, const weft_block *block, block_launch *launch)
{
    if (!read_range(self, block, launch))
        return WEFT_ENQUEUE_INVALID_NDRANGE;
    const kernel_signature *kernel = launch->variants->signature;
    if (kernel->argument_count != block->local_count + 1)
        return WEFT_ENQUEUE_FAILURE;
    uint64_t local_bytes = kernel->local_bytes;
    for (uint32_t i = 0; i < block->local_count; i++) {
        if (!block->local_bytes[i])
            return WEFT_ENQUEUE_INVALID_ARG_SIZE;
        local_bytes += min_u64(block->local_bytes[i], LIMIT_LOCAL_BYTES + 1);
    }
    return local_bytes <= LIMIT_LOCAL_BYTES ? WEFT_ENQUEUED : WEFT_ENQUEUE_OUT_OF_RESOURCES;
}

static bool is_wait_list(uint32_t count, const uint64_t *events)
{
    for (uint32_t i = 0; events && i < count; i++)
        if (!child_of(events[i]))
            return false;
    return !count == !events;
}

static void copy_arguments(const weft_block *block, block_launch *launch, char *memory)
{
    const kernel_signature *kernel = launch->variants->signature;
    char *captures = (char *)round_up((uintptr_t)memory + kernel->block_bytes,
                                      max_u64(block->capture_alignment, 1));
    if (block->capture_bytes)
        memcpy(captures, block->captures, block->capture_bytes);
    launch->arguments = memset(memory, 0, kernel->block_bytes);
    memcpy(memory + kernel->arguments[0].offset, &captures, sizeof captures);
    for (uint32_t i = 0; i < block->local_count; i++) {
        weft_local_argument local = {launch->local_extent, block->local_bytes[i]};
        memcpy(memory + kernel->arguments[1 + i].offset, &local, sizeof local);
        launch->local_extent += round_up(local.bytes, WEFT_ALIGNMENT);
    }
}

static int enqueue(weft_parent *parent, const weft_block *block, uint32_t wait_count,
                   const uint64_t *wait_list, uint64_t *event)
{
    family *self = parent->family;
    block_launch launch = {0};
    int result = block ? check_block(self, block, &launch) : WEFT_ENQUEUED;
    if (result != WEFT_ENQUEUED)
        return result;
    if (!is_wait_list(wait_count, wait_list) || (!block && !wait_count))
        return WEFT_ENQUEUE_INVALID_WAIT_LIST;
    size_t bytes = wait_count * sizeof(wait);
    if (block)
        bytes += (size_t)launch.variants->signature->block_bytes + block->capture_alignment +
                 block->capture_bytes;

    lock_acquire(&self->members_lock);
    child *member = add_member(self, bytes);
    if (member) {
        if (block)
            copy_arguments(block, &launch, (char *)&member->waits[wait_count]);
        member->launch = launch;
        member->parent = parent->child;
        if (member->parent)
            member->parent->open++;
        add_waits(self, member, wait_count, wait_list);
        member->references += event != NULL;
        if (event)
            *event = (uintptr_t)member;
    }
    lock_release(&self->members_lock);
    return member ? WEFT_ENQUEUED : WEFT_ENQUEUE_QUEUE_FULL;
}

int weft_enqueue(weft_parent *parent, uint64_t queue, const weft_block *block, uint32_t wait_count,
                 const uint64_t *wait_list, uint64_t *event)
{
    int result =
        queue ? enqueue(parent, block, wait_count, wait_list, event) : WEFT_ENQUEUE_INVALID_QUEUE;
    // The specification keeps the reason for programs built with -g.
    bool explains = parent->family->executable->binary->flags & OPTION_DEBUG;
    return result == WEFT_ENQUEUED || explains ? result : WEFT_ENQUEUE_FAILURE;
}

uint64_t weft_default_queue(weft_parent *parent)
{
    cl_command_queue host_queue = parent->family->root->event.queue;
    return (uintptr_t)queue_default_on_device(host_queue->header.context, host_queue->device,
                                              false);
}

uint32_t weft_block_group_items(weft_parent *parent, const weft_block *block)
{
    block_launch launch;
    return read_range(parent->family, block, &launch) ? ndrange_volume(launch.range.local) : 0;
}

uint64_t weft_event_create(weft_parent *parent)
{
    lock_acquire(&parent->family->members_lock);
    child *member = add_member(parent->family, 0);
    if (member) {
        member->is_user_event = true;
        member->references++;
    }
    lock_release(&parent->family->members_lock);
    return member ? (uintptr_t)member : WEFT_NO_EVENT;
}

void weft_event_retain(weft_parent *parent, uint64_t event)
{
    lock_acquire(&parent->family->members_lock);
    if (child_of(event))
        child_of(event)->references++;
    lock_release(&parent->family->members_lock);
}

void weft_event_release(weft_parent *parent, uint64_t event)
{
    child *member = child_of(event);
    lock_acquire(&parent->family->members_lock);
    if (member && member->references > (member->open > 0))
        release(parent->family, member);
    lock_release(&parent->family->members_lock);
}

void weft_event_set_status(weft_parent *parent, uint64_t event, int status)
{
    child *member = child_of(event);
    lock_acquire(&parent->family->members_lock);
    if (member && member->is_user_event && member->open && status <= CL_COMPLETE) {
        member->status = status;
        close_member(parent->family, member);
    }
    lock_release(&parent->family->members_lock);
}

void weft_event_capture_times(weft_parent *parent, uint64_t event, uint64_t *times)
{
    child *member = child_of(event);
    lock_acquire(&parent->family->members_lock);
    if (member && !member->is_user_event) {
        member->times = times;
        if (!member->open)
            report_times(member);
    }
    lock_release(&parent->family->members_lock);
}

// No kernel is running between children, so this needs no lock either.
cl_int children_run(family *self, cl_int status)
{
    while (status == CL_SUCCESS && self->first_ready) {
        child *member = self->first_ready;
        self->first_ready = member->next_ready;
        member->started = clock_nanoseconds();
        if (member->launch.variants && member->status == CL_SUCCESS)
            member->status = launch_run_block(&member->launch, (weft_parent){self, member});
        member->ended = clock_nanoseconds();
        close_member(self, member);
    }

    bool stuck = false;
    for (child *next, *member = self->members; member; member = next) {
        next = member->next;
        stuck |= member->blockers > 0;
        free(member);
    }
    cl_context context = self->root->event.header.context;
    if (status == CL_SUCCESS && stuck) {
        context_report_failure(
            context, "a kernel enqueued on the device waits for an event that never ends");
        status = CL_OUT_OF_RESOURCES;
    } else if (status == CL_SUCCESS && self->status != CL_SUCCESS) {
        context_report_failure(context, "a command enqueued on the device failed");
        status = self->status;
    }
    return status;
}
