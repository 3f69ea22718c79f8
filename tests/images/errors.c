// The error codes of the entry points for images and samplers.
#include "images.h"

enum {
    LINE = CL_MEM_OBJECT_IMAGE1D,
    PLANE = CL_MEM_OBJECT_IMAGE2D,
    SOLID = CL_MEM_OBJECT_IMAGE3D
};
enum {
    LINES = CL_MEM_OBJECT_IMAGE1D_ARRAY,
    OVER_BUFFER = CL_MEM_OBJECT_IMAGE1D_BUFFER
};

static const size_t zero[3], one[3] = {1, 1, 1};
static char host[4096];

static void expect(const char *what, cl_int result, cl_int expected)
{
    if (result != expected)
        fail_msg("%s gives %d, not %d", what, result, expected);
}

TEST(creating_images)
{
    cl_mem buffer = clCreateBuffer(fixture.context, CL_MEM_READ_ONLY, 256, NULL, NULL);
    cl_mem image = make_image(0, rgba8, planar(4, 4), NULL);
    const cl_mem_flags use = CL_MEM_USE_HOST_PTR;
    const size_t huge = (SIZE_MAX >> 2) + 1;
    // clang-format off
    const struct {
        const char *what;
        cl_int error;
        cl_image_desc description;
        cl_mem_flags flags;
        void *host;
        cl_image_format format; // rgba8 if left out
    } cases[] = {
        {"a buffer's type", CL_INVALID_IMAGE_DESCRIPTOR, .description = {.image_type = CL_MEM_OBJECT_BUFFER, 4}},
        {"mip levels", CL_INVALID_IMAGE_DESCRIPTOR, .description = {LINE, 4, .num_mip_levels = 2}},
        {"samples", CL_INVALID_IMAGE_DESCRIPTOR, .description = {LINE, 4, .num_samples = 2}},
        {"no height", CL_INVALID_IMAGE_SIZE, .description = {.image_type = PLANE, 4}},
        {"no layers", CL_INVALID_IMAGE_SIZE, .description = {.image_type = LINES, 4, 4, 4}},
        {"too wide", CL_INVALID_IMAGE_SIZE, .description = {.image_type = PLANE, huge, 4}},
        {"too deep", CL_INVALID_IMAGE_SIZE, .description = {.image_type = SOLID, 4, 4, 2049}},
        {"contrary flags", CL_INVALID_VALUE, planar(4, 4), .flags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY},
        {"a missing host_ptr", CL_INVALID_HOST_PTR, planar(4, 4), .flags = use},
        {"a needless host_ptr", CL_INVALID_HOST_PTR, planar(4, 4), .host = host},
        {"a needless pitch", CL_INVALID_IMAGE_DESCRIPTOR, .description = {PLANE, 4, 4, .image_row_pitch = 16}},
        {"a short row", CL_INVALID_IMAGE_DESCRIPTOR, {PLANE, 4, 4, .image_row_pitch = 12}, use, .host = host},
        {"a ragged row", CL_INVALID_IMAGE_DESCRIPTOR, {PLANE, 4, 4, .image_row_pitch = 18}, use, .host = host},
        {"rows that wrap", CL_INVALID_IMAGE_DESCRIPTOR, {PLANE, 4, 4, .image_row_pitch = huge}, use, .host = host},
        {"a short slice", CL_INVALID_IMAGE_DESCRIPTOR, {SOLID, 4, 4, 4, .image_slice_pitch = 48}, use, .host = host},
        {"a ragged slice", CL_INVALID_IMAGE_DESCRIPTOR, {SOLID, 4, 4, 4, .image_slice_pitch = 68}, use, .host = host},
        {"slices that wrap", CL_INVALID_IMAGE_DESCRIPTOR, {SOLID, 4, 4, 4, .image_slice_pitch = huge}, use, .host = host},
        {"an unknown order", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, planar(4, 4), .format = {1, CL_FLOAT}},
        {"an unknown data type", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, planar(4, 4), .format = {CL_R, 1}},
        {"a packed single channel", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, planar(4, 4), .format = {CL_R, CL_UNORM_SHORT_565}},
        {"three floats", CL_IMAGE_FORMAT_NOT_SUPPORTED, planar(4, 4), .format = {CL_RGB, CL_FLOAT}},
        {"sRGB without alpha", CL_IMAGE_FORMAT_NOT_SUPPORTED, planar(4, 4), .format = {CL_sRGB, CL_UNORM_INT8}},
        {"a line of depths", CL_IMAGE_FORMAT_NOT_SUPPORTED, {.image_type = LINE, 4}, .format = {CL_DEPTH, CL_FLOAT}},
        {"a missing buffer", CL_INVALID_IMAGE_DESCRIPTOR, .description = {.image_type = OVER_BUFFER, 4}},
        {"a needless buffer", CL_INVALID_IMAGE_DESCRIPTOR, .description = {SOLID, 2, 2, 2, .mem_object = buffer}},
        {"a small buffer", CL_INVALID_IMAGE_DESCRIPTOR, .description = {OVER_BUFFER, 65, .mem_object = buffer}},
        {"an image as a buffer", CL_INVALID_IMAGE_DESCRIPTOR, .description = {OVER_BUFFER, 4, .mem_object = image}},
        {"a ragged row in a buffer", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, .description = {PLANE, 4, 4, .image_row_pitch = 18, .mem_object = buffer}},
        {"more than the buffer allows", CL_INVALID_VALUE, {OVER_BUFFER, 4, .mem_object = buffer}, .flags = CL_MEM_READ_WRITE},
        {"a view with a host_ptr", CL_INVALID_VALUE, {OVER_BUFFER, 4, .mem_object = buffer}, use, .host = host},
        {"a view of another size", CL_INVALID_IMAGE_DESCRIPTOR, .description = {PLANE, 4, 3, .mem_object = image}},
        {"a view of another order", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, {PLANE, 4, 4, .mem_object = image}, .format = {CL_BGRA, CL_UNORM_INT8}},
    };
    // clang-format on
    cl_int error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cl_image_format *format =
            cases[i].format.image_channel_order ? &cases[i].format : &rgba8;
        assert_null(clCreateImage(fixture.context, cases[i].flags, format, &cases[i].description,
                                  cases[i].host, &error));
        expect(cases[i].what, error, cases[i].error);
    }
    release_all((cl_mem[]){buffer, image}, 2);
}

TEST(other_ways_of_creating_images)
{
    cl_context context = fixture.context;
    cl_image_desc square = planar(4, 4);
    cl_int error;
    assert_null(clCreateImage((cl_context)fixture.queue, 0, &rgba8, &square, NULL, &error));
    assert_cl_error(error, CL_INVALID_CONTEXT);
    assert_null(clCreateImage(context, 0, NULL, &square, NULL, &error));
    assert_cl_error(error, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    assert_null(clCreateImage(context, 0, &rgba8, NULL, NULL, &error));
    assert_cl_error(error, CL_INVALID_IMAGE_DESCRIPTOR);
    assert_null(clCreateImageWithProperties(context, (cl_mem_properties[]){1, 1, 0}, 0, &rgba8,
                                            &square, NULL, &error));
    assert_cl_error(error, CL_INVALID_PROPERTY);
    assert_null(clCreateImage2D(context, CL_MEM_USE_HOST_PTR, &rgba8, 4, 4, 12, host, &error));
    assert_cl_error(error, CL_INVALID_IMAGE_SIZE);
    assert_null(clCreateImage3D(context, 0, &rgba8, 4, 4, 1, 0, 0, NULL, &error));
    assert_cl_error(error, CL_INVALID_IMAGE_SIZE);

    cl_image_format format;
    assert_cl_error(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_BUFFER, 1, &format, NULL),
                    CL_INVALID_VALUE);
    assert_cl_error(clGetSupportedImageFormats(context, 0, PLANE, 0, &format, NULL),
                    CL_INVALID_VALUE);
    assert_cl_error(clGetSupportedImageFormats(context, 1 << 30, PLANE, 1, &format, NULL),
                    CL_INVALID_VALUE);
}

// Every call that takes a box of an image gives the same error.
static void expect_box_error(const char *what, cl_mem image, const size_t *origin,
                             const size_t *region, cl_int expected)
{
    cl_command_queue queue = fixture.queue;
    cl_mem others[] = {fixture_buffer(sizeof host, NULL), make_image(0, rgba8, planar(9, 9), NULL)};
    size_t row, slice;
    cl_int results[] = {
        CL_SUCCESS,
        clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL),
        clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL),
        clEnqueueFillImage(queue, image, host, origin, region, 0, NULL, NULL),
        clEnqueueCopyImage(queue, image, others[1], origin, zero, region, 0, NULL, NULL),
        clEnqueueCopyImage(queue, others[1], image, zero, origin, region, 0, NULL, NULL),
        clEnqueueCopyImageToBuffer(queue, image, others[0], origin, region, 0, 0, NULL, NULL),
        clEnqueueCopyBufferToImage(queue, others[0], image, 0, origin, region, 0, NULL, NULL),
    };
    assert_null(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &row, &slice,
                                  0, NULL, NULL, &results[0]));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        expect(what, results[i], expected);
    release_all(others, COUNT_OF(others));
}

TEST(bad_boxes)
{
    static const struct {
        const char *what;
        size_t origin[3], region[3];
    } cases[] = {
        {"an empty region", {0, 0, 0}, {4, 0, 1}},
        {"too wide a region", {1, 0, 0}, {4, 1, 1}},
        {"too low an origin", {0, 4, 0}, {1, 1, 1}},
        {"a third origin", {0, 0, 1}, {1, 1, 1}},
        {"a third size", {0, 0, 0}, {1, 1, 2}},
        {"an origin that wraps", {SIZE_MAX, 0, 0}, {2, 1, 1}},
        {"a region that wraps", {0, 2, 0}, {1, SIZE_MAX, 1}},
    };
    cl_context other = clCreateContext(NULL, 1, &fixture.device, NULL, NULL, NULL);
    cl_mem objects[] = {make_image(0, rgba8, planar(4, 4), NULL), fixture_buffer(64, NULL),
                        clCreateImage2D(other, 0, &rgba8, 4, 4, 0, NULL, NULL)};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_box_error(cases[i].what, objects[0], cases[i].origin, cases[i].region,
                         CL_INVALID_VALUE);
    expect_box_error("no origin", objects[0], NULL, one, CL_INVALID_VALUE);
    expect_box_error("no region", objects[0], zero, NULL, CL_INVALID_VALUE);
    expect_box_error("no image", NULL, zero, one, CL_INVALID_MEM_OBJECT);
    expect_box_error("a buffer", objects[1], zero, one, CL_INVALID_MEM_OBJECT);
    expect_box_error("another context", objects[2], zero, one, CL_INVALID_CONTEXT);
    release_all(objects, COUNT_OF(objects));
    assert_cl(clReleaseContext(other));
}

static cl_int read_pitched(cl_mem image, size_t row, size_t slice, void *pointer)
{
    return clEnqueueReadImage(fixture.queue, image, CL_TRUE, zero, (size_t[]){4, 4, 1}, row, slice,
                              pointer, 0, NULL, NULL);
}

static cl_int map(cl_mem image, cl_map_flags flags, size_t *row, size_t *slice)
{
    cl_int error;
    assert_null(clEnqueueMapImage(fixture.queue, image, CL_TRUE, flags, zero, one, row, slice, 0,
                                  NULL, NULL, &error));
    return error;
}

TEST(bad_transfers)
{
    cl_command_queue queue = fixture.queue;
    cl_mem buffer = fixture_buffer(64, NULL);
    cl_mem plane = make_image(0, rgba8, planar(4, 4), NULL);
    cl_mem solid = make_image(0, rgba8, (cl_image_desc){.image_type = SOLID, 4, 4, 4}, NULL);
    cl_mem hidden =
        make_image(CL_MEM_HOST_NO_ACCESS, (cl_image_format){CL_R, CL_FLOAT}, planar(4, 4), NULL);
    cl_mem line = make_image(0, rgba8, (cl_image_desc){OVER_BUFFER, 4, .mem_object = buffer}, NULL);
    size_t pitch;
    // clang-format off
    const struct {
        const char *what;
        cl_int error, result;
    } cases[] = {
        {"no ptr", CL_INVALID_VALUE, read_pitched(plane, 0, 0, NULL)},
        {"a short row", CL_INVALID_VALUE, read_pitched(plane, 15, 0, host)},
        {"rows that wrap", CL_INVALID_VALUE, read_pitched(plane, SIZE_MAX / 2, 0, host)},
        {"a needless slice pitch", CL_INVALID_VALUE, read_pitched(plane, 16, 64, host)},
        {"a short slice", CL_INVALID_VALUE, read_pitched(solid, 16, 63, host)},
        {"a forbidden read", CL_INVALID_OPERATION, read_pitched(hidden, 0, 0, host)},
        {"a forbidden write", CL_INVALID_OPERATION, clEnqueueWriteImage(queue, hidden, CL_TRUE, zero, one, 0, 0, host, 0, NULL, NULL)},
        {"a forbidden map", CL_INVALID_OPERATION, map(hidden, CL_MAP_READ, &pitch, NULL)},
        {"unknown map flags", CL_INVALID_VALUE, map(plane, 64, &pitch, NULL)},
        {"no row pitch", CL_INVALID_VALUE, map(plane, CL_MAP_READ, NULL, NULL)},
        {"no slice pitch", CL_INVALID_VALUE, map(solid, CL_MAP_READ, &pitch, NULL)},
        {"no colour", CL_INVALID_VALUE, clEnqueueFillImage(queue, plane, NULL, zero, one, 0, NULL, NULL)},
        {"a missing wait list", CL_INVALID_EVENT_WAIT_LIST, clEnqueueFillImage(queue, plane, host, zero, one, 1, NULL, NULL)},
        {"two formats", CL_IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage(queue, plane, hidden, zero, zero, one, 0, NULL, NULL)},
        {"an overlap", CL_MEM_COPY_OVERLAP, clEnqueueCopyImage(queue, solid, solid, zero, one, (size_t[]){2, 2, 2}, 0, NULL, NULL)},
        {"touching boxes", CL_SUCCESS, clEnqueueCopyImage(queue, solid, solid, zero, one, (size_t[]){2, 1, 2}, 0, NULL, NULL)},
        {"a full buffer", CL_INVALID_VALUE, clEnqueueCopyImageToBuffer(queue, plane, buffer, zero, one, 61, 0, NULL, NULL)},
        {"an offset that wraps", CL_INVALID_VALUE, clEnqueueCopyBufferToImage(queue, buffer, plane, SIZE_MAX, zero, one, 0, NULL, NULL)},
        {"an image as a buffer", CL_INVALID_MEM_OBJECT, clEnqueueCopyImageToBuffer(queue, plane, solid, zero, one, 0, 0, NULL, NULL)},
        {"an image's own buffer", CL_INVALID_MEM_OBJECT, clEnqueueCopyBufferToImage(queue, buffer, line, 0, zero, one, 0, NULL, NULL)},
        {"a buffer's width", CL_INVALID_MEM_OBJECT, clGetImageInfo(buffer, CL_IMAGE_WIDTH, sizeof pitch, &pitch, NULL)},
        {"an unknown query", CL_INVALID_VALUE, clGetImageInfo(plane, CL_MEM_SIZE, sizeof pitch, &pitch, NULL)},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(cases[i].what, cases[i].result, cases[i].error);
    release_all((cl_mem[]){buffer, plane, solid, hidden, line}, 5);
}

TEST(samplers)
{
    static const cl_sampler_properties lists[][5] = {
        {CL_SAMPLER_CONTEXT, 1},
        {CL_SAMPLER_NORMALIZED_COORDS, 2},
        {CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR},
        {CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP},
        {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR + (1ULL << 32)},
        {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR},
    };
    cl_int error;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_null(clCreateSamplerWithProperties(fixture.context, lists[i], &error));
        assert_cl_error(error, CL_INVALID_VALUE);
    }
    cl_sampler sampler = clCreateSamplerWithProperties(fixture.context, NULL, NULL);
    cl_uint mode;
    assert_cl(clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof mode, &mode, NULL));
    assert_int_equal(mode, CL_ADDRESS_CLAMP);
    assert_cl_error(clGetSamplerInfo(sampler, CL_MEM_SIZE, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_error(clRetainSampler((cl_sampler)fixture.queue), CL_INVALID_SAMPLER);
    assert_cl(clReleaseSampler(sampler));
}

TEST(kernel_arguments)
{
    cl_kernel kernel = fixture_kernel(
        "kernel void run(read_only image2d_t from, write_only image2d_t to, sampler_t s) {}", NULL,
        "run");
    cl_mem objects[] = {fixture_buffer(64, NULL),
                        make_image(0, rgba8, (cl_image_desc){.image_type = LINE, 4}, NULL),
                        make_image(CL_MEM_WRITE_ONLY, rgba8, planar(4, 4), NULL),
                        make_image(CL_MEM_READ_ONLY, rgba8, planar(4, 4), NULL), NULL};
    const struct {
        const char *what;
        cl_int error;
        cl_uint index;
        size_t size;
        const cl_mem *value;
    } cases[] = {
        {"a buffer", CL_INVALID_MEM_OBJECT, 0, sizeof(cl_mem), &objects[0]},
        {"another type", CL_INVALID_MEM_OBJECT, 0, sizeof(cl_mem), &objects[1]},
        {"no image", CL_INVALID_MEM_OBJECT, 0, sizeof(cl_mem), &objects[4]},
        {"a write-only source", CL_INVALID_ARG_VALUE, 0, sizeof(cl_mem), &objects[2]},
        {"a read-only target", CL_INVALID_ARG_VALUE, 1, sizeof(cl_mem), &objects[3]},
        {"half a handle", CL_INVALID_ARG_SIZE, 0, 4, &objects[3]},
        {"an image as a sampler", CL_INVALID_SAMPLER, 2, sizeof(cl_sampler), &objects[3]},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(cases[i].what, clSetKernelArg(kernel, cases[i].index, cases[i].size, cases[i].value),
               cases[i].error);
    release_all(objects, 4);
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creating_images), cmocka_unit_test(other_ways_of_creating_images),
        cmocka_unit_test(bad_boxes),       cmocka_unit_test(bad_transfers),
        cmocka_unit_test(samplers),        cmocka_unit_test(kernel_arguments),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
