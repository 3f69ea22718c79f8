// Masked accesses that LLVM 22 gets wrong unless the back end steers round it.
#include "support/run_once.h"

#include <stdlib.h>

enum {
    ITEMS = 256,
    GROUP = 128,
};

static void run(const char *source, cl_uint out[ITEMS])
{
    run_once(&(single_run){source, ITEMS, GROUP, out, ITEMS * sizeof *out, .n = ITEMS});
}

TEST(load_stays_before_a_store_in_the_same_branch)
{
    cl_uint out[ITEMS];
    run("kernel void k(global uint *out, uint n) {"
        "  uint i = get_global_id(0), seen = n - 249;"
        "  if (i % 3 == 1) {"
        "    seen = out[i];"
        "    ((global uchar *)out)[4 * i + i * n % 4] = 1;"
        "  }"
        "  out[i] += seen * seen;"
        "}",
        out);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i % 3 == 1 ? 1 : 49);
}

// The bytes that mark items as returned are stored under masks that have been spilled.
TEST(stores_of_eight_bytes_touch_no_others)
{
    cl_uint out[ITEMS];
    run("kernel void k(global uint *out, uint n) {"
        "  uint x = get_global_id(0), lid = get_local_id(0);"
        "  for (int trip = 0, last = (lid + 14) & 3; trip <= last; trip++)"
        "    if (trip == 0)"
        "      barrier(CLK_LOCAL_MEM_FENCE);"
        "  if (x < n)"
        "    out[x] = 1;"
        "}",
        out);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 1);
}

int main(void)
{
    setenv("WEFT_WIDTH", "8", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(load_stays_before_a_store_in_the_same_branch),
        cmocka_unit_test(stores_of_eight_bytes_touch_no_others),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
