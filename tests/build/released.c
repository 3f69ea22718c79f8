// Program binaries that earlier releases wrote must load and run.
#include "support/programs.h"

#include "base/bytes.h"

#include <fcntl.h>
#include <unistd.h>

static cl_program load_file(const char *path)
{
    byte_buffer image = {0};
    int file = open(path, O_RDONLY);
    assert_true(bytes_read_file(&image, file, 1 << 20));
    close(file);
    cl_int error;
    cl_program program = programs_load(image.data, image.size, &error);
    bytes_free(&image);
    assert_cl(error);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

enum {
    ITEMS = 16,
    GROUP = 8
};

TEST(format_1_runs)
{
    cl_program program = load_file(TEST_SOURCE_DIR "/build/released/format-1.bin");
    cl_int error, pixels[2][4] = {{1000}, {2000}}, results[ITEMS];
    cl_kernel kernel = clCreateKernel(program, "mix_all", &error);
    assert_cl(error);
    cl_mem image =
        clCreateImage2D(fixture.context, CL_MEM_COPY_HOST_PTR,
                        &(cl_image_format){CL_RGBA, CL_SIGNED_INT32}, 2, 1, 0, pixels, &error);
    assert_cl(error);
    cl_mem out = fixture_buffer(sizeof results, NULL);
    struct {
        cl_char tag;
        cl_int4 offsets;
    } given = {10, {{1, 2, 3, 40}}};
    fixture_set_buffers(kernel, 1, &out);
    assert_cl(clSetKernelArg(kernel, 1, GROUP * sizeof(cl_int), NULL));
    assert_cl(clSetKernelArg(kernel, 2, sizeof given, &given));
    assert_cl(clSetKernelArg(kernel, 3, sizeof(cl_float2), &(cl_float2){{3, 4}}));
    assert_cl(clSetKernelArg(kernel, 4, sizeof image, &image));
    fixture_run(kernel, ITEMS, GROUP);
    fixture_read(out, sizeof results, results);

    static const int primes[] = {2, 3, 5, 7};
    for (int i = 0; i < ITEMS; i++) {
        int id = i % GROUP, mirror = GROUP - 1 - id;
        assert_int_equal(results[i], i - id + mirror + mirror * mirror * primes[id % 4] + 10 + 40 +
                                         5 + (id ? 2000 : 1000));
    }
    size_t required[3];
    assert_cl(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                       sizeof required, required, NULL));
    assert_int_equal(required[0], GROUP);
    assert_cl(clReleaseMemObject(image));
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseKernel(kernel));
    assert_int_equal(programs_run(program), 100 + ITEMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(format_1_runs)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
