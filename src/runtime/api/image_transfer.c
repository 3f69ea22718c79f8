// The entry points that read, write, copy, fill and map images.
#include "runtime/api/image.h"
#include "runtime/api/memory.h"
#include "runtime/core/texel.h"
#include "runtime/queue/transfer.h"

#include <string.h>

// Some of an image's texels.
typedef struct image_box {
    transfer_place place;
    size_t region[3]; // bytes, rows and slices
} image_box;

// The image is valid and holds the region. An axis that its type lacks has one texel, so this also
// enforces the rules for such an axis.
static bool check_box(api_call *call, cl_mem image, const char *argument, const size_t *origin,
                      const size_t *region, image_box *box)
{
    if (!check_image(call, image, argument) ||
        !REQUIRE(call, origin && region, CL_INVALID_VALUE, "the origin or region in %s is NULL",
                 argument))
        return false;
    const image_shape *shape = &image->image->shape;
    for (int axis = 0; axis < 3; axis++) {
        size_t size = shape->extent[axis];
        if (!REQUIRE(call, region[axis] > 0, CL_INVALID_VALUE, "region[%d] is zero", axis) ||
            !REQUIRE(call, origin[axis] <= size && region[axis] <= size - origin[axis],
                     CL_INVALID_VALUE, "%zu texels from %zu exceed the %zu of %s on axis %d",
                     region[axis], origin[axis], size, argument, axis))
            return false;
    }
    *box = (image_box){
        {image, image_texel_address(image, origin),
         image_second_pitch(shape->kind, shape->row_pitch, shape->slice_pitch), shape->slice_pitch},
        {region[0] * shape->texel.bytes, region[1], region[2]},
    };
    return true;
}

// The host's side of a read or write of a valid region.
static bool check_host_place(api_call *call, cl_mem image, const size_t *region, size_t row_pitch,
                             size_t slice_pitch, const void *pointer, transfer_place *place)
{
    const image_shape *shape = &image->image->shape;
    size_t bytes;
    if (!REQUIRE(call, pointer, CL_INVALID_VALUE, "ptr is NULL") ||
        !REQUIRE(call, slice_pitch == 0 || image_kind_has_slices(shape->kind), CL_INVALID_VALUE,
                 "the slice pitch must be zero for an image without slices") ||
        !check_image_pitches(call, CL_INVALID_VALUE, shape, region, &row_pitch, &slice_pitch,
                             &bytes))
        return false;
    *place = (transfer_place){NULL, (char *)pointer,
                              image_second_pitch(shape->kind, row_pitch, slice_pitch), slice_pitch};
    return true;
}

// The buffer's side of a copy to or from `box`, without gaps.
static bool check_buffer_place(api_call *call, cl_mem buffer, const char *argument, size_t offset,
                               const image_box *box, transfer_place *place)
{
    cl_mem image = box->place.memory;
    size_t slice_bytes = box->region[0] * box->region[1];
    if (!check_buffer(call, buffer, argument) ||
        !REQUIRE(call, image->type != CL_MEM_OBJECT_IMAGE1D_BUFFER || image->parent != buffer,
                 CL_INVALID_MEM_OBJECT, "the image was made from %s", argument) ||
        !check_buffer_range(call, buffer, offset, slice_bytes * box->region[2]))
        return false;
    *place = (transfer_place){buffer, buffer->data + offset, box->region[0], slice_bytes};
    return true;
}

static bool same_format(cl_mem first, cl_mem second)
{
    return memcmp(&first->image->shape.format, &second->image->shape.format,
                  sizeof(cl_image_format)) == 0;
}

static bool regions_overlap(const size_t *first, const size_t *second, const size_t *region)
{
    for (int axis = 0; axis < 3; axis++)
        if (first[axis] >= second[axis] + region[axis] ||
            second[axis] >= first[axis] + region[axis])
            return false;
    return true;
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_READ_IMAGE, num_events_in_wait_list, event_wait_list,
        event,         blocking_read};
    image_box from;
    transfer_place to;
    if (!check_request(&call, &request) ||
        !check_box(&call, image, "image", origin, region, &from) ||
        !check_host_may_read(&call, image) ||
        !check_host_place(&call, image, region, row_pitch, slice_pitch, ptr, &to))
        return call.error;
    return enqueue_submit(&call, &request, transfer_copy(&request, to, from.place, from.region));
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_WRITE_IMAGE, num_events_in_wait_list, event_wait_list,
        event,         blocking_write};
    image_box to;
    transfer_place from;
    if (!check_request(&call, &request) || !check_box(&call, image, "image", origin, region, &to) ||
        !check_host_may_write(&call, image) ||
        !check_host_place(&call, image, region, input_row_pitch, input_slice_pitch, ptr, &from))
        return call.error;
    return enqueue_submit(&call, &request, transfer_copy(&request, to.place, from, to.region));
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_COPY_IMAGE, num_events_in_wait_list, event_wait_list, event,
        false};
    image_box from, to;
    if (!check_request(&call, &request) ||
        !check_box(&call, src_image, "src_image", src_origin, region, &from) ||
        !check_box(&call, dst_image, "dst_image", dst_origin, region, &to) ||
        !REQUIRE(&call, same_format(src_image, dst_image), CL_IMAGE_FORMAT_MISMATCH,
                 "src_image and dst_image have different formats") ||
        !REQUIRE(&call, src_image != dst_image || !regions_overlap(src_origin, dst_origin, region),
                 CL_MEM_COPY_OVERLAP, "the source and destination regions overlap"))
        return call.error;
    return enqueue_submit(&call, &request,
                          transfer_copy(&request, to.place, from.place, to.region));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image,
                                  cl_mem dst_buffer, const size_t *src_origin, const size_t *region,
                                  size_t dst_offset, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {command_queue,
                               CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                               num_events_in_wait_list,
                               event_wait_list,
                               event,
                               false};
    image_box from;
    transfer_place to;
    if (!check_request(&call, &request) ||
        !check_box(&call, src_image, "src_image", src_origin, region, &from) ||
        !check_buffer_place(&call, dst_buffer, "dst_buffer", dst_offset, &from, &to))
        return call.error;
    return enqueue_submit(&call, &request, transfer_copy(&request, to, from.place, from.region));
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer,
                                  cl_mem dst_image, size_t src_offset, const size_t *dst_origin,
                                  const size_t *region, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {command_queue,
                               CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                               num_events_in_wait_list,
                               event_wait_list,
                               event,
                               false};
    image_box to;
    transfer_place from;
    if (!check_request(&call, &request) ||
        !check_box(&call, dst_image, "dst_image", dst_origin, region, &to) ||
        !check_buffer_place(&call, src_buffer, "src_buffer", src_offset, &to, &from))
        return call.error;
    return enqueue_submit(&call, &request, transfer_copy(&request, to.place, from, to.region));
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_FILL_IMAGE, num_events_in_wait_list, event_wait_list, event,
        false};
    image_box to;
    if (!check_request(&call, &request) || !check_box(&call, image, "image", origin, region, &to) ||
        !REQUIRE(&call, fill_color, CL_INVALID_VALUE, "fill_color is NULL"))
        return call.error;
    const texel_layout *layout = &image->image->shape.texel;
    uint8_t texel[TEXEL_MAX_BYTES];
    texel_encode(layout, fill_color, texel);
    return enqueue_submit(&call, &request,
                          transfer_fill(&request, to.place, texel, layout->bytes, to.region));
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    command_request request = {
        command_queue, CL_COMMAND_MAP_IMAGE, num_events_in_wait_list, event_wait_list,
        event,         blocking_map};
    image_box box;
    if (!check_request(&call, &request) ||
        !check_box(&call, image, "image", origin, region, &box) ||
        !check_map_flags(&call, image, map_flags))
        return api_return(&call, NULL, errcode_ret);
    const image_shape *shape = &image->image->shape;
    bool has_slices = image_kind_has_slices(shape->kind);
    if (!REQUIRE(&call, image_row_pitch, CL_INVALID_VALUE, "image_row_pitch is NULL") ||
        !REQUIRE(&call, image_slice_pitch || !has_slices, CL_INVALID_VALUE,
                 "image_slice_pitch is NULL, but the image has slices"))
        return api_return(&call, NULL, errcode_ret);
    *image_row_pitch = shape->row_pitch;
    if (image_slice_pitch)
        *image_slice_pitch = has_slices ? shape->slice_pitch : 0;
    return api_return(&call, enqueue_map(&call, &request, box.place, box.region, map_flags),
                      errcode_ret);
}
