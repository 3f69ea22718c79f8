// Images in kernels: queries, constant samplers, half precision, views and very large images.
#include "images.h"

#include <sys/mman.h>

// Runs one item of the kernel "run", whose last argument receives `bytes` of results.
static void run_once(const char *source, const cl_mem *images, cl_uint count, void *results,
                     size_t bytes)
{
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", "run");
    cl_mem output = fixture_buffer(bytes, NULL);
    fixture_set_buffers(kernel, count, images);
    assert_cl(clSetKernelArg(kernel, count, sizeof output, &output));
    fixture_run(kernel, 1, 1);
    fixture_read(output, bytes, results);
    assert_cl(clReleaseKernel(kernel));
    release_all(&output, 1);
    release_all(images, count);
}

TEST(queries)
{
    cl_image_desc line = {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, 7, .image_array_size = 2};
    cl_image_desc solid = {.image_type = CL_MEM_OBJECT_IMAGE3D, 3, 4, 5};
    cl_image_desc layers = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY, 9, 8, .image_array_size = 6};
    cl_mem images[] = {make_image(0, rgba8, line, NULL), make_image(0, rgba8, solid, NULL),
                       make_image(0, (cl_image_format){CL_DEPTH, CL_FLOAT}, layers, NULL)};
    int seen[16];
    run_once("kernel void run(read_only image1d_array_t a, write_only image3d_t b,\n"
             "                read_write image2d_array_depth_t c, global int16 *seen) {\n"
             "    *seen = (int16)(get_image_width(a), get_image_array_size(a), get_image_dim(b),\n"
             "        get_image_height(b), get_image_depth(b), get_image_dim(c),\n"
             "        get_image_array_size(c), get_image_channel_order(a) == CLK_RGBA,\n"
             "        get_image_channel_order(c) == CLK_DEPTH,\n"
             "        get_image_channel_data_type(b) == CLK_UNORM_INT8, 0, 0);\n"
             "}",
             images, COUNT_OF(images), seen, sizeof seen);
    assert_memory_equal(seen, ((int[]){7, 2, 3, 4, 5, 0, 4, 5, 9, 8, 6, 1, 1, 1, 0, 0}),
                        sizeof seen);
}

TEST(constant_samplers_and_border_colours)
{
    uint8_t texels[] = {255, 255, 255, 255, 0, 0, 0, 0};
    cl_mem images[] = {
        make_image(CL_MEM_COPY_HOST_PTR, rgba8, planar(2, 1), texels),
        make_image(CL_MEM_COPY_HOST_PTR, (cl_image_format){CL_R, CL_UNSIGNED_INT8}, planar(2, 1),
                   texels),
    };
    float seen[16];
    run_once(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
        "kernel void run(read_only image2d_t a, read_only image2d_t b, global float4 *seen) {\n"
        "    const sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;\n"
        "    seen[0] = read_imagef(a, border, (int2)(-1, 0));\n"
        "    seen[1] = convert_float4(read_imageui(b, border, (float2)(0, 1)));\n"
        "    seen[2] = convert_float4(read_imageui(b, border, (float2)(1.9f, 0.9f)));\n"
        "    seen[3] = convert_float4(read_imageh(a, smooth, (float2)(1, 0.5f)));\n"
        "}",
        images, COUNT_OF(images), seen, sizeof seen);
    assert_memory_equal(seen, ((float[]){0, 0, 0, 0, 0, 0, 0, 1, 255, 0, 0, 1, .5, .5, .5, .5}),
                        sizeof seen);
}

TEST(views_share_their_parents_bytes)
{
    uint8_t bytes[32] = {[20] = 255, 188, 0, 51};
    cl_mem buffer = fixture_buffer(sizeof bytes, bytes);
    cl_image_desc line = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, 8, .mem_object = buffer};
    cl_image_desc rows = planar(3, 2);
    rows.image_row_pitch = 16;
    rows.mem_object = buffer;
    cl_mem images[3] = {make_image(0, rgba8, line, NULL), make_image(0, rgba8, rows, NULL)};
    rows.mem_object = images[1];
    images[2] =
        make_image(CL_MEM_READ_ONLY, (cl_image_format){CL_sRGBA, CL_UNORM_INT8}, rows, NULL);
    release_all(&buffer, 1);

    float seen[3][4];
    run_once("kernel void run(read_only image1d_buffer_t a, read_only image2d_t b,\n"
             "                read_only image2d_t c, global float4 *seen) {\n"
             "    seen[0] = read_imagef(a, 5);\n"
             "    seen[1] = read_imagef(b, (int2)(1, 1));\n"
             "    seen[2] = read_imagef(c, (int2)(1, 1));\n"
             "}",
             images, COUNT_OF(images), seen, sizeof seen);
    for (int i = 0; i < 3; i++) {
        assert_float_equal(seen[i][1], i == 2 ? 0.5028865f : 188 / 255.0f, 1e-6);
        assert_float_equal(seen[i][3], 0.2f, 1e-6);
    }
}

TEST(offsets_beyond_two_gigabytes)
{
    const size_t pitch = 0x41000000, bytes = 3 * pitch;
    cl_ulong limit;
    assert_cl(
        clGetDeviceInfo(fixture.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, NULL));
    if (limit < bytes)
        skip();
    char *texels = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (texels == MAP_FAILED)
        abort();
    texels[2 * pitch] = 42;
    cl_image_desc description = planar(2, 3);
    description.image_row_pitch = pitch;
    cl_mem image = make_image(CL_MEM_USE_HOST_PTR, (cl_image_format){CL_R, CL_SIGNED_INT8},
                              description, texels);
    int seen;
    run_once("kernel void run(read_write image2d_t a, global int *seen) {\n"
             "    *seen = read_imagei(a, (int2)(0, 2)).x;\n"
             "    write_imagei(a, (int2)(1, 2), 7);\n"
             "}",
             &image, 1, &seen, sizeof seen);
    assert_int_equal(seen, 42);
    assert_int_equal(texels[2 * pitch + 1], 7);
    munmap(texels, bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries),
        cmocka_unit_test(constant_samplers_and_border_colours),
        cmocka_unit_test(views_share_their_parents_bytes),
        cmocka_unit_test(offsets_beyond_two_gigabytes),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
