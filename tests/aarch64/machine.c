// What differs between AArch64 machines. tests/emulation.cmake runs this on each of them.
#include "support/fixture.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_uint float_lanes(void)
{
    cl_uint lanes;
    assert_cl(clGetDeviceInfo(fixture.device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof lanes,
                              &lanes, NULL));
    return lanes;
}

TEST(the_device_is_the_emulated_machine)
{
    const char *expected = getenv("EXPECTED_MACHINE");
    if (!expected)
        skip(); // on real hardware
    char name[64], found[128];
    assert_cl(clGetDeviceInfo(fixture.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    snprintf(found, sizeof found, "%s,%u,%d", name, 32 * float_lanes(), getpagesize() >> 10);
    assert_string_equal(found, expected);
}

// The items run one at a time here, so LLVM's loop vectoriser gets the loop.
TEST(each_item_scales_its_own_row)
{
    enum {
        ROWS = 64,
        LENGTH = 251
    };
    static float data[ROWS * LENGTH];
    for (int i = 0; i < ROWS * LENGTH; i++)
        data[i] = (float)i;
    cl_kernel kernel = fixture_kernel("kernel void k(global float *a, int n) {"
                                      "  size_t row = get_global_id(0);"
                                      "  for (int i = 0; i < n; i++) a[row * n + i] *= 2; }",
                                      NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof data, data);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(int), &(int){LENGTH}));
    fixture_run(kernel, ROWS, 0);
    fixture_read(buffer, sizeof data, data);
    for (int i = 0; i < ROWS * LENGTH; i++)
        assert_int_equal((int)data[i], 2 * i);
    assert_cl(clReleaseMemObject(buffer) | clReleaseKernel(kernel));
}

static int check_segments(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    if (strstr(object->dlpi_name, "vdso"))
        return 0;
    ++*(int *)count;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            assert_in_range(object->dlpi_phdr[i].p_align, 64 << 10, UINT32_MAX);
    return 0;
}

// A cache may be shared by machines with different pages.
TEST(the_driver_and_its_kernels_suit_the_largest_pages)
{
    int before = 0, after = 0;
    dl_iterate_phdr(check_segments, &before);
    cl_kernel kernel = fixture_kernel("kernel void k(global int *a) { *a = 64; }", NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof(int), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1, 0);
    dl_iterate_phdr(check_segments, &after);
    assert_true(after > before);
    assert_cl(clReleaseMemObject(buffer) | clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_WIDTH", "1", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_is_the_emulated_machine),
        cmocka_unit_test(the_driver_and_its_kernels_suit_the_largest_pages),
        cmocka_unit_test(each_item_scales_its_own_row),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
