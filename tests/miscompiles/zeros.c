// A choice between two zeros gives the one that the source names, though they compare as equal.
#include "support/fixture.h"

#include <stdlib.h>

enum {
    ITEMS = 64
};

TEST(a_comparison_does_not_order_the_zeros)
{
    cl_kernel kernel =
        fixture_kernel("kernel void k(global float2 *a) {"
                       "  size_t i = get_global_id(0);"
                       "  float x = a[i].x, y = a[i].y;"
                       "  a[i] = (float2)(x < 0.0f ? x : 0.0f, y > -0.0f ? y : -0.0f); }",
                       NULL, "k");
    cl_uint bits[ITEMS][2];
    for (size_t i = 0; i < ITEMS; i++)
        bits[i][0] = 0x80000000, bits[i][1] = 0;
    cl_mem buffer = fixture_buffer(sizeof bits, bits);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, ITEMS, 0);
    fixture_read(buffer, sizeof bits, bits);
    for (size_t i = 0; i < ITEMS; i++) {
        assert_int_equal(bits[i][0], 0);
        assert_int_equal(bits[i][1], 0x80000000);
    }
    assert_cl(clReleaseMemObject(buffer) | clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_CODE", "full", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_comparison_does_not_order_the_zeros)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
