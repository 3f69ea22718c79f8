// Copies of rectangular regions of buffers.
#include "runtime/api/memory.h"
#include "runtime/queue/transfer.h"

// One side of a copy, as the application describes it.
typedef struct box {
    const char *name;
    cl_mem buffer;       // or else
    const void *pointer; // the host's memory
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} box;

// Sets `*offset` to that of a position, unless it overflows.
static bool offset_of(const box *side, size_t x, size_t y, size_t z, size_t *offset)
{
    size_t rows, slices;
    return !__builtin_mul_overflow(y, side->row_pitch, &rows) &&
           !__builtin_mul_overflow(z, side->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, offset) &&
           !__builtin_add_overflow(*offset, x, offset);
}

// Also replaces pitches of zero by their defaults.
static bool check_pitches(api_call *call, box *side, const size_t region[3])
{
    size_t slice_bytes;
    side->row_pitch = side->row_pitch ? side->row_pitch : region[0];
    if (!REQUIRE(call, side->row_pitch >= region[0], CL_INVALID_VALUE,
                 "%s_row_pitch is less than region[0]", side->name) ||
        !REQUIRE(call, !__builtin_mul_overflow(side->row_pitch, region[1], &slice_bytes),
                 CL_INVALID_VALUE, "%s_row_pitch is too large", side->name))
        return false;
    side->slice_pitch = side->slice_pitch ? side->slice_pitch : slice_bytes;
    return REQUIRE(call,
                   side->slice_pitch >= slice_bytes && side->slice_pitch % side->row_pitch == 0,
                   CL_INVALID_VALUE,
                   "%s_slice_pitch must be a multiple of the row pitch, of at least region[1] rows",
                   side->name);
}

static bool locate(api_call *call, box *side, const size_t region[3], transfer_place *place)
{
    if (!REQUIRE(call, side->buffer || side->pointer, CL_INVALID_VALUE, "ptr is NULL") ||
        !REQUIRE(call, side->origin, CL_INVALID_VALUE, "%s_origin is NULL", side->name) ||
        !check_pitches(call, side, region))
        return false;

    size_t start, span;
    size_t limit = side->buffer ? side->buffer->size : PTRDIFF_MAX - (uintptr_t)side->pointer;
    bool fits = offset_of(side, side->origin[0], side->origin[1], side->origin[2], &start) &&
                offset_of(side, region[0], region[1] - 1, region[2] - 1, &span) && start <= limit &&
                span <= limit - start;
    if (!REQUIRE(call, fits, CL_INVALID_VALUE, "the region at %s_origin is out of bounds",
                 side->name))
        return false;
    char *base = side->buffer ? side->buffer->data : (char *)side->pointer;
    *place = (transfer_place){side->buffer, base + start, side->row_pitch, side->slice_pitch};
    return true;
}

// The address of a box's n-th row. Rows lie in ascending order, and never overlap each other.
static const char *row_start(const transfer_place *place, const size_t region[3], size_t n)
{
    return place->start + n % region[1] * place->row_pitch + n / region[1] * place->slice_pitch;
}

static bool boxes_overlap(const transfer_place *a, const transfer_place *b, const size_t region[3])
{
    size_t rows = region[1] * region[2];
    if (row_start(a, region, rows - 1) + region[0] <= b->start ||
        row_start(b, region, rows - 1) + region[0] <= a->start)
        return false;
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        const char *row_a = row_start(a, region, i), *row_b = row_start(b, region, j);
        if (row_a + region[0] <= row_b)
            i++;
        else if (row_b + region[0] <= row_a)
            j++;
        else
            return true;
    }
    return false;
}

static cl_int enqueue_rect(api_call *call, const command_request *request, box *target, box *source,
                           const size_t *region)
{
    transfer_place to, from;
    if (!REQUIRE(call, region && region[0] && region[1] && region[2], CL_INVALID_VALUE,
                 "region is NULL or has a side of zero") ||
        !locate(call, source, region, &from) || !locate(call, target, region, &to) ||
        !REQUIRE(call,
                 to.memory != from.memory || to.row_pitch == from.row_pitch ||
                     to.slice_pitch == from.slice_pitch,
                 CL_INVALID_VALUE,
                 "within one buffer, the row or the slice pitches must be equal") ||
        !REQUIRE(call, !to.memory || !from.memory || !boxes_overlap(&to, &from, region),
                 CL_MEM_COPY_OVERLAP, "the source and the destination overlap"))
        return call->error;
    return enqueue_submit(call, request, transfer_copy(request, to, from, region));
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_READ_BUFFER_RECT, num_events_in_wait_list, event_wait_list, event,
        blocking_read};
    box source = {"buffer", buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    box target = {"host", NULL, ptr, host_origin, host_row_pitch, host_slice_pitch};
    if (!check_request(&call, &request) || !check_buffer(&call, buffer, "buffer") ||
        !check_host_may_read(&call, buffer))
        return call.error;
    return enqueue_rect(&call, &request, &target, &source, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                cl_bool blocking_write, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {command_queue,
                               CL_COMMAND_WRITE_BUFFER_RECT,
                               num_events_in_wait_list,
                               event_wait_list,
                               event,
                               blocking_write};
    box source = {"host", NULL, ptr, host_origin, host_row_pitch, host_slice_pitch};
    box target = {"buffer", buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    if (!check_request(&call, &request) || !check_buffer(&call, buffer, "buffer") ||
        !check_host_may_write(&call, buffer))
        return call.error;
    return enqueue_rect(&call, &request, &target, &source, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_COPY_BUFFER_RECT, num_events_in_wait_list, event_wait_list, event,
        false};
    box source = {"src", src_buffer, NULL, src_origin, src_row_pitch, src_slice_pitch};
    box target = {"dst", dst_buffer, NULL, dst_origin, dst_row_pitch, dst_slice_pitch};
    if (!check_request(&call, &request) || !check_buffer(&call, src_buffer, "src_buffer") ||
        !check_buffer(&call, dst_buffer, "dst_buffer"))
        return call.error;
    return enqueue_rect(&call, &request, &target, &source, region);
}
