// Clang folds the conversion of a constant itself, and would make poison of one out of range.
#include "support/fixture.h"

static const char source[] = "kernel void k(global uint *out) {"
                             "  out[0] = (uint)-1.0f;"
                             "  out[1] = (uchar)-40.1f;"
                             "  out[2] = (ushort)(-3.1f + -26.1f);"
                             "  out[3] = (char)200.5;"
                             "  out[4 + (uchar)258.0f % 4] = 1;"
                             "}";

TEST(a_constant_wraps_round_as_a_variable_does)
{
    const cl_uint expected[] = {(cl_uint)-1, 216, 65507, (cl_uint)-56, 7, 7, 1, 7};
    cl_uint words[] = {7, 7, 7, 7, 7, 7, 7, 7};
    cl_kernel kernel = fixture_kernel(source, "-w", "k");
    cl_mem out = fixture_buffer(sizeof words, words);
    fixture_set_buffers(kernel, 1, &out);
    fixture_run(kernel, 1, 1);
    fixture_read(out, sizeof words, words);
    assert_memory_equal(words, expected, sizeof words);
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_constant_wraps_round_as_a_variable_does)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
