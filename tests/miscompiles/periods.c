// A guard by remainder, on the dimension along which a forced width would best lay its lanes.
#include "support/fixture.h"

#include <stdlib.h>

enum {
    SIDE = 32
};

TEST(lanes_do_not_take_the_step_of_a_remainder)
{
    cl_uint out[SIDE * SIDE];
    cl_kernel kernel = fixture_kernel("kernel void k(global uint *out) {"
                                      "  uint x = get_global_id(0), y = get_global_id(1);"
                                      "  if (y % 3 == 0)"
                                      "    out[x * 32 + y] += 1;"
                                      "}",
                                      NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, NULL,
                                     0, NULL, NULL));
    fixture_read(buffer, sizeof out, out);
    for (size_t i = 0; i < sizeof out / sizeof *out; i++)
        assert_int_equal(out[i], i % SIDE % 3 == 0);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_WIDTH", "8", true);
    const struct CMUnitTest tests[] = {cmocka_unit_test(lanes_do_not_take_the_step_of_a_remainder)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
