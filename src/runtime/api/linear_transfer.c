#include "runtime/api/linear_transfer.h"

#include "base/numbers.h"

static transfer_place place_in(cl_mem buffer, size_t offset)
{
    return (transfer_place){buffer, .start = buffer->data + offset};
}

bool check_apart(api_call *call, transfer_place to, transfer_place from, size_t size)
{
    uintptr_t a = (uintptr_t)to.start, b = (uintptr_t)from.start;
    return REQUIRE(call, max_u64(a, b) - min_u64(a, b) >= size, CL_MEM_COPY_OVERLAP,
                   "the source and the destination overlap");
}

cl_int enqueue_linear_copy(api_call *call, const command_request *request, transfer_place to,
                           transfer_place from, size_t size)
{
    return enqueue_submit(call, request, transfer_copy(request, to, from, (size_t[]){size, 1, 1}));
}

cl_int enqueue_linear_fill(api_call *call, const command_request *request, transfer_place to,
                           size_t offset, size_t size, const void *pattern, size_t pattern_size)
{
    if (!REQUIRE(call, pattern, CL_INVALID_VALUE, "pattern is NULL") ||
        !REQUIRE(call, is_power_of_two(pattern_size) && pattern_size <= TRANSFER_MAX_PATTERN,
                 CL_INVALID_VALUE, "pattern_size is %zu, not a power of two up to %d", pattern_size,
                 TRANSFER_MAX_PATTERN) ||
        !REQUIRE(call, (offset | size) % pattern_size == 0, CL_INVALID_VALUE,
                 "the start and the size must be multiples of pattern_size"))
        return call->error;
    return enqueue_submit(
        call, request, transfer_fill(request, to, pattern, pattern_size, (size_t[]){size, 1, 1}));
}

static bool check_run(api_call *call, cl_mem buffer, const char *argument, size_t offset,
                      size_t size)
{
    return check_buffer(call, buffer, argument) && check_buffer_range(call, buffer, offset, size);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_READ_BUFFER, num_events_in_wait_list, event_wait_list,
        event,         blocking_read};
    if (!check_request(&call, &request) || !check_run(&call, buffer, "buffer", offset, size) ||
        !REQUIRE(&call, ptr, CL_INVALID_VALUE, "ptr is NULL") ||
        !check_host_may_read(&call, buffer))
        return call.error;
    return enqueue_linear_copy(&call, &request, place_at(ptr), place_in(buffer, offset), size);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_WRITE_BUFFER, num_events_in_wait_list, event_wait_list,
        event,         blocking_write};
    if (!check_request(&call, &request) || !check_run(&call, buffer, "buffer", offset, size) ||
        !REQUIRE(&call, ptr, CL_INVALID_VALUE, "ptr is NULL") ||
        !check_host_may_write(&call, buffer))
        return call.error;
    return enqueue_linear_copy(&call, &request, place_in(buffer, offset), place_at(ptr), size);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_COPY_BUFFER, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) ||
        !check_run(&call, src_buffer, "src_buffer", src_offset, size) ||
        !check_run(&call, dst_buffer, "dst_buffer", dst_offset, size))
        return call.error;
    transfer_place to = place_in(dst_buffer, dst_offset), from = place_in(src_buffer, src_offset);
    if (!check_apart(&call, to, from, size))
        return call.error;
    return enqueue_linear_copy(&call, &request, to, from, size);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_FILL_BUFFER, num_events_in_wait_list, event_wait_list, event,
        false};
    if (!check_request(&call, &request) || !check_run(&call, buffer, "buffer", offset, size))
        return call.error;
    return enqueue_linear_fill(&call, &request, place_in(buffer, offset), offset, size, pattern,
                               pattern_size);
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MAP_BUFFER, num_events_in_wait_list, event_wait_list,
        event,         blocking_map};
    void *pointer = NULL;
    if (check_request(&call, &request) && check_run(&call, buffer, "buffer", offset, size) &&
        REQUIRE(&call, size > 0, CL_INVALID_VALUE, "size is zero") &&
        check_map_flags(&call, buffer, map_flags))
        pointer = enqueue_map(&call, &request, place_in(buffer, offset), (size_t[]){size, 1, 1},
                              map_flags);
    return api_return(&call, pointer, errcode_ret);
}
