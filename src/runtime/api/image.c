// The entry points that create and describe images.
#include "runtime/api/image.h"

#include "runtime/api/info.h"
#include "runtime/api/memory.h"
#include "runtime/queue/transfer.h"

#include <string.h>

// The arguments that every way of creating an image comes down to.
typedef struct image_request {
    cl_context context;
    const cl_mem_properties *properties;
    cl_mem_flags flags;
    const cl_image_format *format;
    const cl_image_desc *description;
    void *host_pointer;
    cl_int pitch_error; // OpenCL 1.0's calls have a code of their own
} image_request;

bool check_image(api_call *call, cl_mem image, const char *argument)
{
    return check_object_in_context(call, image, OBJECT_MEMORY, argument) &&
           REQUIRE(call, image->image, CL_INVALID_MEM_OBJECT, "%s is not an image", argument);
}

static bool check_pitch(api_call *call, cl_int error, const char *name, size_t *pitch, size_t least)
{
    if (*pitch == 0)
        *pitch = least;
    return REQUIRE(call, *pitch >= least, error, "the %s pitch is %zu, but needs to be %zu or more",
                   name, *pitch, least);
}

static bool check_product(api_call *call, cl_int error, size_t pitch, size_t count, size_t *bytes)
{
    return REQUIRE(call, !__builtin_mul_overflow(pitch, count, bytes) && *bytes <= PTRDIFF_MAX,
                   error, "a pitch of %zu bytes makes the size overflow", pitch);
}

bool check_image_pitches(api_call *call, cl_int error, const image_shape *shape,
                         const size_t extent[3], size_t *row_pitch, size_t *slice_pitch,
                         size_t *bytes)
{
    bool flat = shape->kind->dimensions == 1;
    size_t slice_bytes;
    return check_pitch(call, error, "row", row_pitch, extent[0] * shape->texel.bytes) &&
           check_product(call, error, *row_pitch, flat ? 1 : extent[1], &slice_bytes) &&
           check_pitch(call, error, "slice", slice_pitch, slice_bytes) &&
           check_product(call, error, *slice_pitch, extent[flat ? 1 : 2], bytes);
}

static bool check_description(api_call *call, const cl_image_desc *description)
{
    return REQUIRE(call, description, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL") &&
           REQUIRE(call, image_kind_of(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
                   "0x%x is no type of image", description->image_type) &&
           REQUIRE(call, description->num_mip_levels == 0 && description->num_samples == 0,
                   CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be zero");
}

// The description names a memory object only where one is allowed, and always where one is needed.
static bool check_parent(api_call *call, const cl_image_desc *description)
{
    cl_mem parent = description->mem_object;
    bool needed = description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!parent && !needed)
        return true;
    if (!REQUIRE(call, object_is(parent, OBJECT_MEMORY) && parent->header.context == call->context,
                 CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is no memory object of this context"))
        return false;
    bool planar = description->image_type == CL_MEM_OBJECT_IMAGE2D;
    return REQUIRE(
        call,
        parent->type == CL_MEM_OBJECT_BUFFER ? needed || planar
                                             : planar && parent->type == CL_MEM_OBJECT_IMAGE2D,
        CL_INVALID_IMAGE_DESCRIPTOR, "an image of this type cannot be made from mem_object");
}

static bool check_format(api_call *call, const image_request *request, image_shape *shape)
{
    if (!REQUIRE(call, request->format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL"))
        return false;
    cl_image_format format = shape->format = *request->format;
    return REQUIRE(call, image_format_is_valid(format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "order 0x%x with data type 0x%x is no image format", format.image_channel_order,
                   format.image_channel_data_type) &&
           REQUIRE(call, image_format_layout(format, shape->kind->type, &shape->texel),
                   CL_IMAGE_FORMAT_NOT_SUPPORTED,
                   "order 0x%x with data type 0x%x is not supported for this type",
                   format.image_channel_order, format.image_channel_data_type);
}

static bool check_extent(api_call *call, const cl_image_desc *description, image_shape *shape)
{
    static const char *const names[] = {"image_width", "image_height", "image_depth"};
    const size_t sides[] = {description->image_width, description->image_height,
                            description->image_depth};
    const image_kind *kind = shape->kind;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool layers = kind->layered && axis == kind->dimensions;
        size_t size = layers                    ? description->image_array_size
                      : axis < kind->dimensions ? sides[axis]
                                                : 1;
        if (!REQUIRE(call, size >= 1 && size <= kind->limit[axis], CL_INVALID_IMAGE_SIZE,
                     "%s is %zu, not from 1 to %zu", layers ? "image_array_size" : names[axis],
                     size, kind->limit[axis]))
            return false;
        shape->extent[axis] = size;
    }
    return true;
}

static bool check_layout(api_call *call, const image_request *request, image_shape *shape)
{
    const cl_image_desc *description = request->description;
    cl_mem parent = description->mem_object;
    cl_int error = request->pitch_error;
    shape->row_pitch = description->image_row_pitch;
    shape->slice_pitch = image_kind_has_slices(shape->kind) ? description->image_slice_pitch : 0;
    if (!REQUIRE(call, request->host_pointer || parent || !(shape->row_pitch | shape->slice_pitch),
                 error, "a pitch is given, but no host_ptr"))
        return false;
    if (parent && parent->image && shape->row_pitch == 0)
        shape->row_pitch = parent->image->shape.row_pitch;
    return check_image_pitches(call, error, shape, shape->extent, &shape->row_pitch,
                               &shape->slice_pitch, &shape->bytes) &&
           REQUIRE(call, shape->row_pitch % shape->texel.bytes == 0,
                   parent ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR : error,
                   "the row pitch is no multiple of the element size") &&
           REQUIRE(call, shape->slice_pitch % shape->row_pitch == 0, error,
                   "the slice pitch is no multiple of the row pitch");
}

// The image fits the object whose bytes it shares, or else the largest allocation.
static bool check_storage(api_call *call, cl_mem parent, const image_shape *shape)
{
    if (!parent)
        return REQUIRE(call, shape->bytes <= device_max_allocation(), CL_INVALID_IMAGE_SIZE,
                       "%zu bytes are more than CL_DEVICE_MAX_MEM_ALLOC_SIZE", shape->bytes);
    if (!parent->image)
        return REQUIRE(call, shape->bytes <= parent->size, CL_INVALID_IMAGE_DESCRIPTOR,
                       "the image needs %zu bytes, but its buffer has %zu", shape->bytes,
                       parent->size) &&
               REQUIRE(call,
                       shape->kind->dimensions == 1 ||
                           (uintptr_t)parent->data % shape->texel.bytes == 0,
                       CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                       "the buffer's host_ptr is not aligned to the element size");
    const image_shape *original = &parent->image->shape;
    return REQUIRE(call, image_format_can_view(shape->format, original->format),
                   CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "image_format is not compatible with that of mem_object") &&
           REQUIRE(call,
                   memcmp(shape->extent, original->extent, sizeof shape->extent) == 0 &&
                       shape->row_pitch == original->row_pitch,
                   CL_INVALID_IMAGE_DESCRIPTOR, "image_desc differs from that of mem_object");
}

static bool check_request_to_create(api_call *call, const image_request *request,
                                    image_shape *shape)
{
    if (!check_object(call, request->context, OBJECT_CONTEXT, "context") ||
        !check_memory_properties(call, request->properties) ||
        !check_memory_flags(call, request->flags) ||
        !check_description(call, request->description) || !check_parent(call, request->description))
        return false;
    cl_mem parent = request->description->mem_object;
    shape->kind = image_kind_of(request->description->image_type);
    return (!parent || check_view_flags(call, parent, request->flags)) &&
           check_format(call, request, shape) && check_extent(call, request->description, shape) &&
           check_host_pointer(call, request->flags, request->host_pointer) &&
           check_layout(call, request, shape) && check_storage(call, parent, shape);
}

static void copy_from_host(cl_mem image, void *host_pointer)
{
    const image_shape *shape = &image->image->shape;
    size_t pitch = image_second_pitch(shape->kind, shape->row_pitch, shape->slice_pitch);
    size_t region[3] = {shape->extent[0] * shape->texel.bytes, shape->extent[1], shape->extent[2]};
    transfer_initialize(image->header.context,
                        (transfer_place){image, image->data, pitch, shape->slice_pitch},
                        (transfer_place){NULL, host_pointer, pitch, shape->slice_pitch}, region);
}

static cl_mem create(api_call *call, const image_request *request, cl_int *errcode_ret)
{
    image_shape shape = {0};
    if (!check_request_to_create(call, request, &shape))
        return api_return(call, NULL, errcode_ret);
    cl_mem image = image_create(request->context, &shape, request->flags, request->host_pointer,
                                request->description->mem_object);
    if (REQUIRE(call, image, CL_MEM_OBJECT_ALLOCATION_FAILURE, "no memory for %zu bytes",
                shape.bytes)) {
        memory_keep_properties(image, request->properties);
        if (request->flags & CL_MEM_COPY_HOST_PTR)
            copy_from_host(image, request->host_pointer);
    }
    return api_return(call, image, errcode_ret);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret)
{
    api_call call = API_CALL;
    image_request request = {context,
                             properties,
                             flags,
                             image_format,
                             image_desc,
                             host_ptr,
                             CL_INVALID_IMAGE_DESCRIPTOR};
    return create(&call, &request, errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    image_request request = {
        context, NULL, flags, image_format, image_desc, host_ptr, CL_INVALID_IMAGE_DESCRIPTOR};
    return create(&call, &request, errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = image_width,
                                 .image_height = image_height,
                                 .image_row_pitch = image_row_pitch};
    image_request request = {
        context, NULL, flags, image_format, &description, host_ptr, CL_INVALID_IMAGE_SIZE};
    return create(&call, &request, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
    api_call call = API_CALL;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !REQUIRE(&call, image_depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is less than 2"))
        return api_return(&call, NULL, errcode_ret);
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = image_width,
                                 .image_height = image_height,
                                 .image_depth = image_depth,
                                 .image_row_pitch = image_row_pitch,
                                 .image_slice_pitch = image_slice_pitch};
    image_request request = {
        context, NULL, flags, image_format, &description, host_ptr, CL_INVALID_IMAGE_SIZE};
    return create(&call, &request, errcode_ret);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *image_formats, cl_uint *num_image_formats)
{
    api_call call = API_CALL;
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !check_memory_flags(&call, flags & ~CL_MEM_KERNEL_READ_AND_WRITE) ||
        !REQUIRE(&call, image_kind_of(image_type), CL_INVALID_VALUE, "0x%x is no type of image",
                 image_type) ||
        !REQUIRE(&call, num_entries > 0 || !image_formats, CL_INVALID_VALUE,
                 "image_formats is given, but num_entries is zero"))
        return call.error;
    cl_uint count = image_format_list(image_type, image_formats, image_formats ? num_entries : 0);
    if (num_image_formats)
        *num_image_formats = count;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    api_call call = API_CALL;
    if (!check_image(&call, image, "image"))
        return call.error;
    info_reply reply = {&call, param_value_size, param_value, param_value_size_ret};
    const image_shape *shape = &image->image->shape;
    const image_kind *kind = shape->kind;
    switch (param_name) {
    case CL_IMAGE_FORMAT:
        return info_bytes(&reply, &shape->format, sizeof shape->format);
    case CL_IMAGE_ELEMENT_SIZE:
        return info_size(&reply, shape->texel.bytes);
    case CL_IMAGE_ROW_PITCH:
        return info_size(&reply, shape->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return info_size(&reply, image_kind_has_slices(kind) ? shape->slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return info_size(&reply, shape->extent[0]);
    case CL_IMAGE_HEIGHT:
        return info_size(&reply, kind->dimensions > 1 ? shape->extent[1] : 0);
    case CL_IMAGE_DEPTH:
        return info_size(&reply, kind->dimensions > 2 ? shape->extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return info_size(&reply, kind->layered ? shape->extent[kind->dimensions] : 0);
    case CL_IMAGE_BUFFER:
        return info_pointer(&reply, image->parent && !image->parent->image ? image->parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return info_uint(&reply, 0);
    default:
        return info_unknown(&reply, param_name);
    }
}
