// Sizes of the launch, in kernels whose range the runtime cuts up in its own way.
#include "support/run_once.h"

#include <stdlib.h>

enum {
    ITEMS = 384,
    GROUP = 4,
};

static void expect_everywhere(const char *source, cl_uint expected)
{
    cl_uint out[ITEMS];
    run_once(&(single_run){source, ITEMS, GROUP, out, sizeof out, .n = 2});
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i / 8 + expected);
}

TEST(global_size_of_a_computed_dimension)
{
    expect_everywhere("kernel void k(global uint *out, uint n) {"
                      "  uint x = get_global_id(0);"
                      "  out[x] = x / 8 + get_global_size(n & 1);"
                      "}",
                      ITEMS);
}

TEST(group_count_of_a_computed_dimension)
{
    expect_everywhere("kernel void k(global uint *out, uint n) {"
                      "  uint x = get_global_id(0);"
                      "  out[x] = x / 8 + get_num_groups(n & 1);"
                      "}",
                      ITEMS / GROUP);
}

int main(void)
{
    setenv("WEFT_CODE", "full", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(global_size_of_a_computed_dimension),
        cmocka_unit_test(group_count_of_a_computed_dimension),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
