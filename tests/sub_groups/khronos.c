// How items map to sub-groups, and which of them take part in a collective.
#include "kernels.h"

#include <stdio.h>

static void check_layout(unsigned width, const size_t global[3], const size_t local[3])
{
    static const char source[] =
        "__attribute__((intel_reqd_sub_group_size(WIDTH))) kernel void test(global int *out) {\n"
        "    out += 7 * get_global_linear_id();\n"
        "    *out++ = get_sub_group_id(); *out++ = get_sub_group_local_id();\n"
        "    *out++ = get_sub_group_size(); *out++ = get_max_sub_group_size();\n"
        "    *out++ = get_num_sub_groups(); *out++ = get_enqueued_num_sub_groups();\n"
        "    *out++ = sub_group_reduce_max((int)get_local_linear_id());\n"
        "}\n";
    char options[64];
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DWIDTH=%u", width);
    const cl_int *results = run_in_groups(source, options, global, local);
    for (size_t i = 0; i < global[0] * global[1] * global[2]; i++) {
        size_t linear = 0, items = 1;
        for (size_t d = 0, rest = i; d < 3; rest /= global[d++]) {
            size_t id = rest % global[d];
            linear += id % local[d] * items;
            items *= min_u64(local[d], global[d] - id / local[d] * local[d]);
        }
        size_t first = linear / width * width, size = min_u64(width, items - first);
        cl_int expected[] = {linear / width,
                             linear % width,
                             size,
                             width,
                             divide_up(items, width),
                             divide_up(local[0] * local[1] * local[2], width),
                             first + size - 1};
        assert_memory_equal(&results[7 * i], expected, sizeof expected);
    }
}

TEST(lanes_follow_the_linear_local_id)
{
    check_layout(4, (size_t[]){3, 1, 1}, (size_t[]){1, 1, 1});
    check_layout(8, (size_t[]){32, 6, 2}, (size_t[]){16, 3, 2});
    check_layout(16, (size_t[]){10, 6, 4}, (size_t[]){5, 3, 2});
    check_layout(32, (size_t[]){37, 9, 1}, (size_t[]){32, 2, 1});
    check_layout(64, (size_t[]){200, 1, 1}, (size_t[]){100, 1, 1});
}

TEST(only_the_items_that_come_take_part)
{
    static const char source[] =
        "__attribute__((noinline)) int present(void) { return sub_group_ballot(1).x; }\n"
        "kernel void test(global int *out) {\n"
        "    int lane = get_sub_group_local_id();\n"
        "    out += 8 * get_global_id(0);\n"
        "    if (lane == 15) return;\n"
        "    for (int i = 0; i < lane % 4; i++) {\n"
        "        out[i] = present();\n"
        "        if (lane < 8) out[3] += sub_group_non_uniform_reduce_add(1);\n"
        "    }\n"
        "    out[4] = lane & 1 ? sub_group_broadcast_first(lane) : present();\n"
        "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
        "    out[5] = present();\n"
        "    if (lane > 2) out[6] = sub_group_non_uniform_scan_exclusive_add(lane);\n"
        "    if (lane != 4) out[7] = sub_group_clustered_reduce_min(lane, 4);\n"
        "}\n";
    static const cl_int in_iteration[] = {0x6eee, 0x4ccc, 0x0888}, counted[] = {0, 6, 10, 12};
    const cl_int *results = run_one_group(source, NULL, 32);
    for (int item = 0; item < 32; item++, results += 8) {
        int lane = item % 16;
        if (lane == 15)
            continue;
        for (int i = 0; i < 3; i++)
            assert_int_equal(results[i], i < lane % 4 ? in_iteration[i] : 0);
        assert_int_equal(results[3], lane < 8 ? counted[lane % 4] : 0);
        assert_int_equal(results[4], lane & 1 ? 1 : 0x5555);
        assert_int_equal(results[5], 0x7fff);
        assert_int_equal(results[6], lane > 2 ? lane * (lane - 1) / 2 - 3 : 0);
        assert_int_equal(results[7], lane == 4 ? 0 : lane / 4 == 1 ? 5 : lane & ~3);
    }
}

// Each size and type fills a different number of registers.
TEST(shuffles_cross_registers)
{
    static const char source[] =
        "__attribute__((intel_reqd_sub_group_size(WIDTH))) kernel void test(global int *out) {\n"
        "    int lane = get_sub_group_local_id(), source = (lane * 5 + 3 + out[3 * lane]) % "
        "WIDTH;\n"
        "    out[3 * lane] = sub_group_shuffle(lane, source);\n"
        "    out[3 * lane + 1] = sub_group_shuffle((long)lane << 40, source) >> 40;\n"
        "    out[3 * lane + 2] = sub_group_rotate(lane, 3);\n"
        "}\n";
    for (int width = 4; width <= 64; width *= 2) {
        char options[32];
        snprintf(options, sizeof options, "-DWIDTH=%d", width);
        const cl_int *results = run_one_group(source, options, width);
        for (int lane = 0; lane < width; lane++) {
            cl_int expected[] = {(lane * 5 + 3) % width, (lane * 5 + 3) % width,
                                 (lane + 3) % width};
            assert_memory_equal(&results[3 * lane], expected, sizeof expected);
        }
    }
}

TEST(absent_lanes_leave_zeros_and_nans_alone)
{
    static const char source[] = "kernel void test(global float *out) {\n"
                                 "    out += 4 * get_global_id(0);\n"
                                 "    float zero = out[0];\n"
                                 "    out[0] = sub_group_reduce_add(-zero);\n"
                                 "    out[1] = sub_group_scan_exclusive_add(-zero);\n"
                                 "    out[2] = sub_group_scan_exclusive_min(zero);\n"
                                 "    out[3] = isnan(sub_group_reduce_max(zero / zero));\n"
                                 "}\n";
    static const uint32_t expected[] = {0x80000000, 0,          0x7f800000, 0x3f800000,
                                        0x80000000, 0x80000000, 0,          0x3f800000};
    assert_memory_equal(run_one_group(source, NULL, 3), expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_follow_the_linear_local_id),
        cmocka_unit_test(only_the_items_that_come_take_part),
        cmocka_unit_test(shuffles_cross_registers),
        cmocka_unit_test(absent_lanes_leave_zeros_and_nans_alone),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
