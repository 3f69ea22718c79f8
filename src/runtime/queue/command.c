#include "runtime/queue/command.h"

#include "base/numbers.h"
#include "runtime/host/clock.h"
#include "weft/launch.h"

#include <stdlib.h>
#include <string.h>

static void choose_order(command *self, const command_request *request, bool in_order)
{
    bool is_barrier = request->type == CL_COMMAND_BARRIER;
    bool is_marker = request->type == CL_COMMAND_MARKER;
    self->after_all_earlier = in_order || ((is_barrier || is_marker) && request->wait_count == 0);
    self->before_all_later = is_barrier && !in_order;
}

// The command, its edges, what it holds, its history and its payload are one allocation.
command *command_create(const command_request *request, const command_kind *kind,
                        size_t payload_bytes, unsigned hold_count)
{
    size_t edge_count = (size_t)request->wait_count + 1;
    size_t bytes =
        sizeof(command) + edge_count * sizeof(event_edge) + hold_count * sizeof(object *);
    size_t history_bytes = shadow_is_kept() ? sizeof(history_entry) : 0;
    bytes += history_bytes;
    if (payload_bytes > PTRDIFF_MAX)
        return NULL;
    command *self = malloc(bytes + (payload_bytes ? WEFT_ALIGNMENT + payload_bytes : 0));
    if (!self)
        return NULL;

    cl_command_queue queue = request->queue;
    char *end = (char *)self + bytes;
    event_init(&self->event, queue->header.context, queue, request->type);
    if (history_bytes)
        self->event.history = memset(end - history_bytes, 0, history_bytes);
    self->payload = payload_bytes ? end + -(uintptr_t)end % WEFT_ALIGNMENT : NULL;
    self->tiny = self->behind_failure = false;
    atomic_init(&self->doomed, false);
    atomic_init(&self->blockers, 1); // the submitter
    self->kind = kind;
    self->task = (pool_task){.lane = &queue->lane};
    self->newer = NULL;
    self->held = (object **)&self->edges[edge_count];
    self->held_count = 0;

    // The creator has the first hold, and the application a reference only if it asked for one.
    atomic_init(&self->event.header.references, request->event ? 1 : 0);
    atomic_init(&self->event.header.holds, request->event ? 2 : 1);

    cl_command_queue_properties flags = atomic_load_explicit(&queue->flags, memory_order_relaxed);
    choose_order(self, request, !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    self->event.profiled = request->event && flags & CL_QUEUE_PROFILING_ENABLE;
    if (self->event.profiled)
        self->event.times[TIME_QUEUED] = clock_nanoseconds();
    return self;
}

command *command_create_empty(const command_request *request, object *held)
{
    static const command_kind empty = {0};
    command *self = command_create(request, &empty, 0, 1);
    if (!self)
        return NULL;
    self->tiny = true;
    if (held)
        command_hold(self, held);
    return self;
}

const char *command_name(const command *self)
{
    static const struct {
        cl_command_type type;
        const char *name;
    } names[] = {
        {CL_COMMAND_NATIVE_KERNEL, "native kernel"},
        {CL_COMMAND_READ_BUFFER, "read buffer"},
        {CL_COMMAND_WRITE_BUFFER, "write buffer"},
        {CL_COMMAND_COPY_BUFFER, "copy buffer"},
        {CL_COMMAND_FILL_BUFFER, "fill buffer"},
        {CL_COMMAND_MAP_BUFFER, "map buffer"},
        {CL_COMMAND_READ_BUFFER_RECT, "read buffer rect"},
        {CL_COMMAND_WRITE_BUFFER_RECT, "write buffer rect"},
        {CL_COMMAND_COPY_BUFFER_RECT, "copy buffer rect"},
        {CL_COMMAND_READ_IMAGE, "read image"},
        {CL_COMMAND_WRITE_IMAGE, "write image"},
        {CL_COMMAND_COPY_IMAGE, "copy image"},
        {CL_COMMAND_FILL_IMAGE, "fill image"},
        {CL_COMMAND_MAP_IMAGE, "map image"},
        {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "copy image to buffer"},
        {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "copy buffer to image"},
        {CL_COMMAND_MARKER, "marker"},
        {CL_COMMAND_BARRIER, "barrier"},
        {CL_COMMAND_UNMAP_MEM_OBJECT, "unmap"},
        {CL_COMMAND_MIGRATE_MEM_OBJECTS, "migrate"},
        {CL_COMMAND_SVM_FREE, "free"},
        {CL_COMMAND_SVM_MEMCPY, "copy"},
        {CL_COMMAND_SVM_MEMFILL, "fill"},
        {CL_COMMAND_SVM_MAP, "map"},
        {CL_COMMAND_SVM_UNMAP, "unmap"},
        {CL_COMMAND_SVM_MIGRATE_MEM, "migrate"},
        {CL_COMMAND_MEMCPY_INTEL, "copy"},
        {CL_COMMAND_MEMFILL_INTEL, "fill"},
    };
    for (size_t i = 0; !self->task.name && i < COUNT_OF(names); i++)
        if (names[i].type == self->event.type)
            return names[i].name;
    return self->task.name ? self->task.name : "command";
}

void command_hold(command *self, object *held)
{
    object_hold(held);
    self->held[self->held_count++] = held;
}

void command_dispose(command *self)
{
    if (self->kind->dispose)
        self->kind->dispose(self);
    for (unsigned i = 0; i < self->held_count; i++)
        object_drop(self->held[i]);
}

void command_discard(command *self)
{
    command_dispose(self);
    object_release(&self->event.header);
    object_drop(&self->event.header);
}

cl_int command_run_range(command *self, const pool_range *range)
{
    if (pool_run_range(&self->task, range))
        return CL_SUCCESS;
    context_report_failure(
        self->event.header.context,
        "a command needs %zu bytes of local and private memory, which are not available",
        range->memory_bytes);
    return CL_OUT_OF_RESOURCES;
}
