// Programs pass one buffer for two `restrict` arguments. Each item must still run only once.
#include "support/fixture.h"

#include <stdlib.h>

enum {
    ITEMS = 256
};

TEST(a_restricted_input_may_be_the_output)
{
    cl_kernel kernel = fixture_kernel(
        "kernel void k(global const int *restrict in, global int *restrict out, int n) {"
        "  int i = get_global_id(0);"
        "  if (i < n) out[i] = in[i] + 1; }",
        NULL, "k");
    for (cl_int count = ITEMS - 8; count <= ITEMS; count++) {
        cl_int values[ITEMS] = {0};
        cl_mem buffer = fixture_buffer(sizeof values, values);
        fixture_set_buffers(kernel, 2, (cl_mem[]){buffer, buffer});
        assert_cl(clSetKernelArg(kernel, 2, sizeof count, &count));
        fixture_run(kernel, ITEMS, ITEMS);
        fixture_read(buffer, sizeof values, values);
        for (cl_int i = 0; i < ITEMS; i++)
            assert_int_equal(values[i], i < count);
        assert_cl(clReleaseMemObject(buffer));
    }
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_CODE", "full", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_restricted_input_may_be_the_output)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
