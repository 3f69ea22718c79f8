// Each kernel of kernels.cl gives the same bits from its source and from Clang's SPIR-V of it.
#include "modules.h"

enum {
    ITEMS = 32,
    GROUP = 8,
    RESULTS_PER_ITEM = 128,
    WORDS = ITEMS * RESULTS_PER_ITEM
};

static module read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    module contents = read_all(file);
    fclose(file);
    return contents;
}

// The arguments after the two buffers are optional.
static void run(cl_kernel kernel, uint32_t results[WORDS])
{
    static uint32_t inputs[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        inputs[i] = (i + 1) * 2654435761U;
    cl_image_format format = {CL_RGBA, CL_SIGNED_INT8};
    cl_mem objects[] = {
        fixture_buffer(sizeof inputs, NULL),
        fixture_buffer(sizeof inputs, inputs),
        clCreateImage2D(fixture.context, CL_MEM_COPY_HOST_PTR, &format, 9, 7, 0, inputs, NULL),
    };
    cl_uint count;
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    fixture_set_buffers(kernel, count == 3 ? 3 : 2, objects);
    if (count == 4) {
        assert_cl(clSetKernelArg(kernel, 2, 3 * sizeof *inputs, inputs));
        assert_cl(clSetKernelArg(kernel, 3, GROUP * sizeof *inputs, NULL));
    }
    fixture_run(kernel, ITEMS, GROUP);
    fixture_read(objects[0], sizeof inputs, results);
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        assert_cl(clReleaseMemObject(objects[i]));
    assert_cl(clReleaseKernel(kernel));
}

static void compare_with_source(const char *path)
{
    module source = read_file(TEST_SOURCE_DIR "/spirv/kernels.cl");
    cl_program original = fixture_program(source.bytes, NULL);
    cl_program translated = program_of(read_file(path));
    build(translated);
    char names[1024], *rest = names;
    assert_cl(clGetProgramInfo(original, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    for (const char *name; (name = strsep(&rest, ";"));) {
        static uint32_t expected[WORDS], seen[WORDS], nothing[WORDS];
        run(clCreateKernel(original, name, NULL), expected);
        run(clCreateKernel(translated, name, NULL), seen);
        assert_memory_not_equal(expected, nothing, sizeof nothing);
        for (size_t i = 0; i < WORDS; i++)
            if (seen[i] != expected[i])
                fail_msg("%s: result %zu of item %zu is %#x, not %#x", name, i % RESULTS_PER_ITEM,
                         i / RESULTS_PER_ITEM, seen[i], expected[i]);
    }
    assert_cl(clReleaseProgram(original));
    assert_cl(clReleaseProgram(translated));
    free(source.bytes);
}

TEST(plain)
{
    compare_with_source(TEST_BUILD_DIR "/tests/spirv/kernels-O0.spv");
}

TEST(optimised)
{
    compare_with_source(TEST_BUILD_DIR "/tests/spirv/kernels-O2.spv");
}

// What the vectoriser says of the kernel. To free.
static char *report_on(const char *path, const char *kernel)
{
    char command[1024];
    snprintf(command, sizeof command,
             "'" TEST_BUILD_DIR "/weft-compiler' --report --kernel %s '%s'", kernel, path);
    return output_of(command).bytes;
}

TEST(optimised_indices_stay_contiguous)
{
    static const char *const kernels[] = {"strided_loop", "neighbours", "columns"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        char *report = report_on(TEST_BUILD_DIR "/tests/spirv/kernels-O2.spv", kernels[i]);
        if (!strstr(report, "is contiguous") || strstr(report, "gathered") ||
            strstr(report, "scattered"))
            fail_msg("%s", report);
        free(report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain), cmocka_unit_test(optimised),
                                       cmocka_unit_test(optimised_indices_stay_contiguous)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
