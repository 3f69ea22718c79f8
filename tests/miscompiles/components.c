// Items may write different components of one vector, though Clang stores all of it each time.
#include "support/run_once.h"

#include <stdio.h>

enum {
    ITEMS = 256,
    GROUP = 64,
};

// The body makes `out[j]` equal to j + 1, for `count` values of j.
static void check_counts_up(const char *body, int count)
{
    cl_int out[2 * ITEMS];
    char source[512];
    snprintf(source, sizeof source,
             "kernel void k(global int *out, uint n) {\n"
             "    int i = get_global_id(0), l = get_local_id(0);\n    %s\n}",
             body);
    run_once(&(single_run){source, ITEMS, GROUP, out, .out_bytes = sizeof out});
    for (int j = 0; j < 2 * ITEMS; j++)
        assert_int_equal(out[j], j < count ? j + 1 : 0);
}

TEST(by_subscript)
{
    check_counts_up("((global int4 *)out)[i / 4][i % 4] = i + 1;", ITEMS);
}

TEST(by_name_in_local_memory)
{
    check_counts_up("local int2 v[32]; if (l % 2) v[l / 2].y = i + 1; else v[l / 2].x = i + 1;"
                    "barrier(CLK_LOCAL_MEM_FENCE); out[i] = v[l / 2][l % 2];",
                    ITEMS);
}

TEST(several_at_once)
{
    check_counts_up("global int4 *v = (global int4 *)out + i / 2;"
                    "if (i % 2) v->wy = 2 * i + (int2)(2, 0); else v->xz = 2 * i + (int2)(1, 3);",
                    2 * ITEMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_subscript),
        cmocka_unit_test(by_name_in_local_memory),
        cmocka_unit_test(several_at_once),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
