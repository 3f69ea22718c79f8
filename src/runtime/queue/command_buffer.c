#include "runtime/queue/command_buffer.h"

#include <stdlib.h>

// Up to this many tiny steps are still tiny together.
enum {
    TINY_STEPS = 16
};

// Steps and recordings

static void free_parts(command *work, const dispatch *source)
{
    if (work)
        command_discard(work);
    if (source->arguments)
        object_release(&source->arguments->header);
}

buffer_step *step_create(command *work, const dispatch *source)
{
    buffer_step *step = work ? malloc(sizeof *step) : NULL;
    if (step)
        *step = (buffer_step){1, work, *source};
    else
        free_parts(work, source);
    return step;
}

static void step_drop(buffer_step *step)
{
    if (atomic_fetch_sub(&step->holds, 1) == 1) {
        free_parts(step->work, &step->source);
        free(step);
    }
}

static bool is_incomplete(const buffer_step *step)
{
    return step->source.arguments && step->source.arguments->unset_count;
}

static recording *recording_create(size_t capacity)
{
    recording *self = malloc(sizeof *self);
    buffer_step **steps = self ? calloc(capacity, sizeof *steps) : NULL;
    if (!steps) {
        free(self);
        return NULL;
    }
    *self = (recording){.holds = 1, .capacity = capacity, .steps = steps};
    return self;
}

static bool recording_append(recording *self, buffer_step *step)
{
    if (self->count == self->capacity) {
        buffer_step **steps = realloc(self->steps, 2 * self->capacity * sizeof *steps);
        if (!steps)
            return false;
        self->steps = steps;
        self->capacity *= 2;
    }
    self->steps[self->count++] = step;
    self->incomplete += is_incomplete(step);
    return true;
}

recording *recording_copy(const recording *original)
{
    recording *self = recording_create(original->capacity);
    for (size_t i = 0; self && i < original->count; i++) {
        atomic_fetch_add(&original->steps[i]->holds, 1);
        recording_append(self, original->steps[i]);
    }
    return self;
}

void recording_replace(recording *self, size_t index, buffer_step *step)
{
    self->incomplete += is_incomplete(step) - is_incomplete(self->steps[index]);
    step_drop(self->steps[index]);
    self->steps[index] = step;
}

void recording_drop(recording *self)
{
    if (!self || atomic_fetch_sub(&self->holds, 1) != 1)
        return;
    for (size_t i = 0; i < self->count; i++)
        step_drop(self->steps[i]);
    free(self->steps);
    free(self);
}

// Buffers and handles

static void destroy_buffer(object *self)
{
    cl_command_buffer_khr buffer = (cl_command_buffer_khr)self;
    for (cl_mutable_command_khr older, each = buffer->newest_handle; each; each = older) {
        older = each->older;
        object_release(&each->header);
    }
    recording_drop(buffer->current);
    if (buffer->recorder)
        object_release(&buffer->recorder->header);
    object_drop(&buffer->queue->header);
    free(buffer);
}

cl_command_buffer_khr command_buffer_create(cl_command_queue queue)
{
    cl_command_buffer_khr buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return NULL;
    object_init(&buffer->header, OBJECT_COMMAND_BUFFER, queue->header.context, destroy_buffer);
    object_hold(&queue->header);
    buffer->queue = queue;
    buffer->recorder = queue_create(queue->header.context, queue->device, 0);
    buffer->current = recording_create(TINY_STEPS);
    if (!buffer->recorder || !buffer->current) {
        object_release(&buffer->header);
        return NULL;
    }
    buffer->recorder->only_records = true;
    return buffer;
}

bool command_buffer_append(cl_command_buffer_khr buffer, buffer_step *step, size_t *index)
{
    lock_acquire(&buffer->state_lock);
    *index = buffer->current->count;
    bool appended = recording_append(buffer->current, step);
    lock_release(&buffer->state_lock);
    if (!appended)
        step_drop(step);
    return appended;
}

size_t command_buffer_length(cl_command_buffer_khr buffer)
{
    lock_acquire(&buffer->state_lock);
    size_t count = buffer->current->count;
    lock_release(&buffer->state_lock);
    return count;
}

recording *command_buffer_hold_recording(cl_command_buffer_khr buffer)
{
    lock_acquire(&buffer->state_lock);
    recording *current = buffer->current;
    atomic_fetch_add(&current->holds, 1);
    lock_release(&buffer->state_lock);
    return current;
}

bool command_buffer_swap(cl_command_buffer_khr buffer, recording *original, recording *updated)
{
    lock_acquire(&buffer->state_lock);
    bool is_current = buffer->current == original;
    if (is_current) {
        atomic_fetch_add(&updated->holds, 1);
        buffer->current = updated;
    }
    lock_release(&buffer->state_lock);
    if (is_current)
        recording_drop(original);
    return is_current;
}

static void destroy_handle(object *self)
{
    object_drop(&((cl_mutable_command_khr)self)->kernel->header);
    free(self);
}

cl_mutable_command_khr mutable_command_create(cl_command_buffer_khr buffer, cl_kernel kernel)
{
    cl_mutable_command_khr handle = calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    object_init(&handle->header, OBJECT_MUTABLE_COMMAND, buffer->header.context, destroy_handle);
    object_hold(&kernel->header);
    handle->buffer = buffer;
    handle->kernel = kernel;
    return handle;
}

void command_buffer_keep_handle(cl_command_buffer_khr buffer, cl_mutable_command_khr handle)
{
    lock_acquire(&buffer->state_lock);
    handle->older = buffer->newest_handle;
    buffer->newest_handle = handle;
    lock_release(&buffer->state_lock);
}

dispatch mutable_command_sizes(cl_mutable_command_khr handle)
{
    lock_acquire(&handle->buffer->state_lock);
    dispatch sizes = handle->buffer->current->steps[handle->index]->source;
    lock_release(&handle->buffer->state_lock);
    sizes.arguments = NULL;
    return sizes;
}

// Replay

typedef struct replay {
    cl_command_buffer_khr buffer;
    recording *recorded; // held
} replay;

static cl_int prepare_steps(command *self)
{
    const replay *work = self->payload;
    if (self->tiny)
        return CL_SUCCESS; // a step that has become tiny stays prepared
    cl_int status = CL_SUCCESS;
    bool tiny = work->recorded->count <= TINY_STEPS;
    lock_acquire(&work->buffer->run_lock);
    for (size_t i = 0; i < work->recorded->count && status == CL_SUCCESS; i++) {
        command *step = work->recorded->steps[i]->work;
        if (step->kind->prepare)
            status = step->kind->prepare(step);
        tiny &= step->tiny;
    }
    lock_release(&work->buffer->run_lock);
    atomic_store(&work->recorded->tiny, tiny && status == CL_SUCCESS);
    return status;
}

static cl_int run_steps(command *self)
{
    const replay *work = self->payload;
    cl_int status = CL_SUCCESS;
    lock_acquire(&work->buffer->run_lock);
    for (size_t i = 0; i < work->recorded->count && status == CL_SUCCESS; i++) {
        command *step = work->recorded->steps[i]->work;
        // Under this name, a thread that waits for the replay may help with the step's range.
        step->task.lane = self->task.lane;
        step->task.ticket = self->task.ticket;
        step->event.history = self->event.history;
        if (!step->task.name)
            step->task.name = command_name(step);
        if (step->kind->run)
            status = step->kind->run(step);
    }
    lock_release(&work->buffer->run_lock);
    return status;
}

static void dispose_replay(command *self)
{
    recording_drop(((replay *)self->payload)->recorded);
}

command *command_buffer_replay(const command_request *request, cl_command_buffer_khr buffer,
                               recording *steps)
{
    static const command_kind kind = {prepare_steps, run_steps, dispose_replay};
    command *self = command_create(request, &kind, sizeof(replay), 1);
    if (!self) {
        recording_drop(steps);
        return NULL;
    }
    *(replay *)self->payload = (replay){buffer, steps};
    command_hold(self, &buffer->header);
    // An older recording may be long, and hold the lock for as long.
    self->tiny = atomic_load(&steps->tiny) && !(buffer->flags & CL_COMMAND_BUFFER_MUTABLE_KHR);
    return self;
}
