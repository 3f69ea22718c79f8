// The API's side of sub-groups: queries, their errors, and the attribute for a required size.
#include "base/numbers.h"
#include "support/errors.h"

#include <stdio.h>
#include <string.h>

#define BODY " kernel void test(global int *out) { *out = get_max_sub_group_size(); }"

static cl_kernel kernel_of_size(size_t size)
{
    char source[256];
    snprintf(source, sizeof source, "__attribute__((intel_reqd_sub_group_size(%zu)))" BODY, size);
    return fixture_kernel(size ? source : BODY, NULL, "test");
}

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, const size_t *input,
                  size_t count)
{
    size_t value = SIZE_MAX, bytes = 0;
    assert_cl(EXTENSION(clGetKernelSubGroupInfoKHR)(kernel, NULL, name, count * sizeof *input,
                                                    input, sizeof value, &value, &bytes));
    assert_int_equal(bytes, sizeof value);
    return value;
}

static void check_size(size_t required, size_t size)
{
    cl_kernel kernel = kernel_of_size(required);
    const size_t local[] = {10, 7, 3};
    assert_int_equal(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, NULL, 0), required);
    assert_int_equal(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local, 1), size);
    assert_int_equal(ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local, 3),
                     divide_up(210, size));
    assert_int_equal(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, local, 1), 10 * size);
    assert_int_equal(ask(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, NULL, 0), 4096 / size);
    assert_int_equal(ask(kernel, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, NULL, 0), 0);

    cl_int seen;
    cl_mem buffer = fixture_buffer(sizeof seen, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1, 1);
    fixture_read(buffer, sizeof seen, &seen);
    assert_int_equal(seen, size);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

TEST(every_listed_size_can_be_required)
{
    size_t sizes[16], bytes;
    assert_cl(clGetDeviceInfo(fixture.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes,
                              &bytes));
    assert_int_equal(bytes, 5 * sizeof *sizes);
    for (size_t i = 0; i < 5; i++)
        check_size(sizes[i], sizes[i]);
    check_size(0, 16);
}

// OpenCV's and CLBlast's matrix products rely on this size without requiring it.
TEST(intels_functions_make_the_default_size_eight)
{
    cl_kernel kernel = fixture_kernel(
        "int first(int x) { return intel_sub_group_shuffle(x, 0); }\n"
        "kernel void test(global int *out) { out[get_global_id(0)] = first(get_global_id(0)); }",
        NULL, "test");
    const size_t local = 32;
    assert_int_equal(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, &local, 1), 8);
    assert_int_equal(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, NULL, 0), 0);
    cl_int seen[32];
    cl_mem buffer = fixture_buffer(sizeof seen, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 32, local);
    fixture_read(buffer, sizeof seen, seen);
    for (int i = 0; i < 32; i++)
        assert_int_equal(seen[i], i & ~7);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

TEST(other_sizes_fail_the_build)
{
    static const char *const options[] = {"-DSIZE=2", "-DSIZE=12", "-DSIZE=128"};
    const char *source = "__attribute__((intel_reqd_sub_group_size(SIZE)))" BODY;
    cl_program program = clCreateProgramWithSource(fixture.context, 1, &source, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        char log[512];
        assert_cl_error(clBuildProgram(program, 0, NULL, options[i], NULL, NULL),
                        CL_BUILD_PROGRAM_FAILURE);
        assert_cl(clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_LOG, sizeof log,
                                        log, NULL));
        assert_non_null(strstr(log, "not a power of two from 4 to 64"));
    }
    assert_cl(clReleaseProgram(program));
}

TEST(the_attribute_and_spills_are_reported)
{
    cl_kernel kernel = fixture_kernel(
        "__attribute__((intel_reqd_sub_group_size(8))) kernel void test(global int *p)"
        "{ int table[5000]; table[p[0]] = 1; p[1] = table[p[2]]; }",
        NULL, "test");
    char attributes[64];
    cl_ulong spilled;
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof attributes, attributes, NULL));
    assert_string_equal(attributes, "intel_reqd_sub_group_size(8)");
    assert_cl(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_SPILL_MEM_SIZE_INTEL, sizeof spilled,
                                       &spilled, NULL));
    assert_in_range(spilled, 20000, 21000);
    assert_cl(clReleaseKernel(kernel));
}

TEST(a_count_of_sub_groups_gives_a_local_size_or_zeros)
{
    static const size_t rows[][4] = {{256, 4096, 1, 1}, {257, 0, 0, 0}, {0, 0, 0, 0}};
    cl_kernel kernel = kernel_of_size(0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        size_t local[3];
        assert_cl(clGetKernelSubGroupInfo(kernel, fixture.device,
                                          CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof(size_t),
                                          rows[i], sizeof local, local, NULL));
        assert_memory_equal(local, &rows[i][1], sizeof local);
    }
    assert_cl(clReleaseKernel(kernel));
}

TEST(bad_queries_are_refused)
{
    enum {
        SIZE = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR,
        COUNT = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR,
        LOCAL = CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
        REQUIRED = CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
    };
    __typeof__(clGetKernelSubGroupInfoKHR) *query = EXTENSION(clGetKernelSubGroupInfoKHR);
    cl_kernel kernel = kernel_of_size(0);
    size_t in[4] = {1, 1, 1, 1}, out[3];
    EXPECT_ERRORS(
        ROW(query(NULL, NULL, SIZE, 8, in, 8, out, NULL), CL_INVALID_KERNEL),
        ROW(query(kernel, (cl_device_id)kernel, SIZE, 8, in, 8, out, NULL), CL_INVALID_DEVICE),
        ROW(query(kernel, NULL, 0, 8, in, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, SIZE, 8, in, 7, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, SIZE, 8, NULL, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, SIZE, 0, in, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, SIZE, 12, in, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, COUNT, 8, NULL, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, COUNT, 8, in, 7, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, COUNT, 32, in, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, LOCAL, 16, in, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, LOCAL, 8, NULL, 8, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, LOCAL, 8, in, 7, out, NULL), CL_INVALID_VALUE),
        ROW(query(kernel, NULL, REQUIRED, 0, NULL, 7, out, NULL), CL_INVALID_VALUE),
        ROW(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_SPILL_MEM_SIZE_INTEL, 7, out, NULL),
            CL_INVALID_VALUE),
        ROW(clGetDeviceInfo(fixture.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 8, out, NULL),
            CL_INVALID_VALUE));
    assert_cl(clReleaseKernel(kernel));
}

TEST(a_kernel_of_several_devices_needs_one_named)
{
    const cl_device_partition_property by_one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id devices[2] = {fixture.device};
    if (clCreateSubDevices(fixture.device, by_one, 1, &devices[1], NULL) != CL_SUCCESS)
        skip(); // the machine has one CPU
    const char *source = BODY;
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "test", NULL);
    for (int named = 0; named < 2; named++)
        assert_cl_error(clGetKernelSubGroupInfo(kernel, named ? devices[1] : NULL,
                                                CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL, 0, NULL,
                                                NULL),
                        named ? CL_SUCCESS : CL_INVALID_DEVICE);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
    assert_cl(clReleaseContext(context));
    assert_cl(clReleaseDevice(devices[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_listed_size_can_be_required),
        cmocka_unit_test(intels_functions_make_the_default_size_eight),
        cmocka_unit_test(other_sizes_fail_the_build),
        cmocka_unit_test(the_attribute_and_spills_are_reported),
        cmocka_unit_test(a_count_of_sub_groups_gives_a_local_size_or_zeros),
        cmocka_unit_test(bad_queries_are_refused),
        cmocka_unit_test(a_kernel_of_several_devices_needs_one_named),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
