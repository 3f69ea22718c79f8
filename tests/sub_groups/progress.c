// A sub-group that waits for another must let it run. These kernels hang if it does not.
#include "kernels.h"

#include <stdio.h>

// A token passes from the last sub-group to the first, three times. Each has a private array and
// other values that must survive its waits.
TEST(sub_groups_wait_for_later_ones)
{
    static const char source[] =
        "__attribute__((noinline)) int peek(global int *p) { return atomic_or(p, 0); }\n"
        "__attribute__((intel_reqd_sub_group_size(WIDTH))) kernel void test(global int *out) {\n"
        "    int id = get_local_id(0), count = get_num_sub_groups(), turns[8] = {0}, sum = 0;\n"
        "    for (int round = 0; round < 3; round++) {\n"
        "        int mine = (round + 1) * count - 1 - get_sub_group_id(), seen = 0;\n"
        "        if (sub_group_elect())\n"
        "            while ((seen = peek(out)) != mine) {}\n"
        "        turns[(id + round) % 8] = sub_group_broadcast(seen, 0);\n"
        "        sum += id;\n"
        "        if (sub_group_elect()) atomic_inc(out);\n"
        "    }\n"
        "    out[1 + id] = 1000 * sum + turns[id % 8] + turns[(id + 2) % 8];\n"
        "}\n";
    static const struct {
        int width, items;
    } cases[] = {{4, 1}, {4, 130}, {16, 64}, {64, 65}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char options[32];
        snprintf(options, sizeof options, "-DWIDTH=%d", cases[i].width);
        const cl_int *results = run_one_group(source, options, cases[i].items);
        int count = divide_up(cases[i].items, cases[i].width);
        assert_int_equal(results[0], 3 * count);
        for (int id = 0; id < cases[i].items; id++)
            assert_int_equal(results[1 + id],
                             3000 * id + 4 * count - 2 - 2 * (id / cases[i].width));
    }
}

TEST(waits_on_local_memory_between_barriers)
{
    static const char source[] = "kernel void test(global int *out) {\n"
                                 "    volatile local int sums[64];\n"
                                 "    int id = get_sub_group_id(), after = 0;\n"
                                 "    for (int round = 1; round <= 2; round++) {\n"
                                 "        sums[id] = 0;\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "        if (id + 1 < get_num_sub_groups())\n"
                                 "            while (!(after = sums[id + 1])) {}\n"
                                 "        sums[id] = after + sub_group_reduce_add(round);\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "        out[get_global_id(0)] += sums[0];\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    }\n"
                                 "}\n";
    const cl_int *results =
        run_in_groups(source, NULL, (size_t[]){400, 1, 1}, (size_t[]){100, 1, 1});
    for (int i = 0; i < 400; i++)
        assert_int_equal(results[i], 300);
}

// The awaited store lies in the arm or the loop of a barrier, or after a choice of barriers. The
// compiler can tell that the first test holds for all items, but not that the second does.
TEST(waits_for_a_store_beyond_a_branch)
{
    static const char *const tests[] = {"get_num_groups(0) == 1", "!out[id]"};
    static const char *const shapes[] = {
        "WAIT; if (ALL) { SET; BARRIER; }",
        "WAIT; for (int i = 0; i < 1 + (ALL); i++) { SET; BARRIER; }",
        "for (int i = 0; i < 1 + (ALL); i++) { SET; BARRIER; seen++; BARRIER;"
        "  if (!id) flag = 0; BARRIER; WAIT; } SET; seen -= 2;",
        "if (ALL) { BARRIER; WAIT; } else BARRIER; SET;",
    };
    for (size_t i = 0; i < COUNT_OF(tests) * COUNT_OF(shapes); i++) {
        char source[1024];
        snprintf(source, sizeof source,
                 "#define ALL %s\n"
                 "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
                 "#define WAIT if (get_sub_group_id() == 0) while (!atomic_or(&flag, 0)) {}\n"
                 "#define SET if (id == 127) atomic_xchg(&flag, 5)\n"
                 "kernel void test(global int *out) {\n"
                 "    local int flag;\n"
                 "    int id = get_local_id(0), seen = id;\n"
                 "    if (!id) flag = 0;\n"
                 "    BARRIER; %s BARRIER;\n"
                 "    out[id] = seen + flag;\n"
                 "}\n",
                 tests[i % COUNT_OF(tests)], shapes[i / COUNT_OF(tests)]);
        const cl_int *results = run_one_group(source, NULL, 128);
        for (int id = 0; id < 128; id++)
            assert_int_equal(results[id], id + 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sub_groups_wait_for_later_ones),
        cmocka_unit_test(waits_on_local_memory_between_barriers),
        cmocka_unit_test(waits_for_a_store_beyond_a_branch),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
