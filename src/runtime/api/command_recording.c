// Recording barriers, copies and fills. Each call passes its own arguments to the matching
// clEnqueue* call on the buffer's recorder, so that the two cannot differ in any rule.
#include "runtime/api/command_recording.h"

#include "runtime/api/entry_point.h"

bool check_record(record_request *request)
{
    api_call *call = &request->call;
    if (!check_object(call, request->buffer, OBJECT_COMMAND_BUFFER, "command_buffer") ||
        !REQUIRE(call, !request->queue, CL_INVALID_COMMAND_QUEUE, "command_queue must be NULL") ||
        !REQUIRE(call, !atomic_load(&request->buffer->finalised), CL_INVALID_OPERATION,
                 "command_buffer is finalised") ||
        !REQUIRE(call, !request->wait_list == !request->wait_count,
                 CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                 "sync_point_wait_list must be NULL exactly if its length is zero"))
        return false;
    // A sync point is its step's index plus one.
    size_t length = command_buffer_length(request->buffer);
    for (cl_uint i = 0; i < request->wait_count; i++)
        if (!REQUIRE(call, request->wait_list[i] >= 1 && request->wait_list[i] <= length,
                     CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                     "sync_point_wait_list[%u] is not a sync point of command_buffer", i))
            return false;
    return true;
}

bool record_step(record_request *request, buffer_step *step, size_t *index)
{
    if (!step || !command_buffer_append(request->buffer, step, index)) {
        api_out_of_memory(&request->call);
        return false;
    }
    if (request->sync_point)
        *request->sync_point = *index + 1;
    return true;
}

// As check_record, for a command that cannot be changed later. If all is well, `keep` must follow.
static bool check_fixed(record_request *request)
{
    api_call *call = &request->call;
    if (!check_record(request) ||
        !REQUIRE(call, !request->properties || !*request->properties, CL_INVALID_VALUE,
                 "the command takes no properties") ||
        !REQUIRE(call, !request->mutable_handle, CL_INVALID_VALUE, "mutable_handle must be NULL"))
        return false;
    api_report_as(call->name);
    return true;
}

// Records the command that a clEnqueue* call has made, unless that call failed with `error`.
static void keep(record_request *request, cl_int error)
{
    size_t index;
    api_report_as(NULL);
    request->call.error = error;
    if (!error)
        record_step(request, step_create((command *)request->made, &(dispatch){0}), &index);
}

static cl_int barrier(LEADING, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandBarrierWithWaitListKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueMarkerWithWaitList(buffer->recorder, 0, NULL, &request.made));
    return request.call.error;
}

static cl_int copy_buffer(LEADING, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t size, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandCopyBufferKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueCopyBuffer(buffer->recorder, from, to, from_offset, to_offset, size,
                                           0, NULL, &request.made));
    return request.call.error;
}

static cl_int copy_rectangle(LEADING, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                             size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                             TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandCopyBufferRectKHR");
    if (check_fixed(&request))
        keep(&request,
             clEnqueueCopyBufferRect(buffer->recorder, from, to, from_origin, to_origin, region,
                                     from_row_pitch, from_slice_pitch, to_row_pitch, to_slice_pitch,
                                     0, NULL, &request.made));
    return request.call.error;
}

static cl_int copy_to_image(LEADING, cl_mem from, cl_mem to, size_t from_offset,
                            const size_t *to_origin, const size_t *region, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandCopyBufferToImageKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueCopyBufferToImage(buffer->recorder, from, to, from_offset,
                                                  to_origin, region, 0, NULL, &request.made));
    return request.call.error;
}

static cl_int copy_image(LEADING, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandCopyImageKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueCopyImage(buffer->recorder, from, to, from_origin, to_origin,
                                          region, 0, NULL, &request.made));
    return request.call.error;
}

static cl_int copy_from_image(LEADING, cl_mem from, cl_mem to, const size_t *from_origin,
                              const size_t *region, size_t to_offset, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandCopyImageToBufferKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueCopyImageToBuffer(buffer->recorder, from, to, from_origin, region,
                                                  to_offset, 0, NULL, &request.made));
    return request.call.error;
}

static cl_int fill_buffer(LEADING, cl_mem to, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandFillBufferKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueFillBuffer(buffer->recorder, to, pattern, pattern_size, offset,
                                           size, 0, NULL, &request.made));
    return request.call.error;
}

static cl_int fill_image(LEADING, cl_mem to, const void *colour, const size_t *origin,
                         const size_t *region, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandFillImageKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueFillImage(buffer->recorder, to, colour, origin, region, 0, NULL,
                                          &request.made));
    return request.call.error;
}

static cl_int copy_shared(LEADING, void *to, const void *from, size_t size, TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandSVMMemcpyKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueSVMMemcpy(buffer->recorder, CL_FALSE, to, from, size, 0, NULL,
                                          &request.made));
    return request.call.error;
}

static cl_int fill_shared(LEADING, void *to, const void *pattern, size_t pattern_size, size_t size,
                          TRAILING)
{
    record_request request = RECORD_REQUEST("clCommandSVMMemFillKHR");
    if (check_fixed(&request))
        keep(&request, clEnqueueSVMMemFill(buffer->recorder, to, pattern, pattern_size, size, 0,
                                           NULL, &request.made));
    return request.call.error;
}

const entry_point command_recording_entry_points[] = {
    {"clCommandBarrierWithWaitListKHR", (void *)barrier},
    {"clCommandCopyBufferKHR", (void *)copy_buffer},
    {"clCommandCopyBufferRectKHR", (void *)copy_rectangle},
    {"clCommandCopyBufferToImageKHR", (void *)copy_to_image},
    {"clCommandCopyImageKHR", (void *)copy_image},
    {"clCommandCopyImageToBufferKHR", (void *)copy_from_image},
    {"clCommandFillBufferKHR", (void *)fill_buffer},
    {"clCommandFillImageKHR", (void *)fill_image},
    {"clCommandSVMMemcpyKHR", (void *)copy_shared},
    {"clCommandSVMMemFillKHR", (void *)fill_shared},
    {NULL, NULL},
};
