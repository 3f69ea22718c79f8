// WEFT_CHECK=race: what it reports, and what it must leave alone.
#include "base/numbers.h"
#include "reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUP = 8,
    ITEMS = 2 * GROUP
};

// Launches the body, which starts on line 3, twice. Returns whether the launches failed.
static bool check(const char *body)
{
    static const cl_int zeros[4 * ITEMS];
    char source[1024];
    sprintf(
        source,
        "%s kernel void k(global int *out, local int *given) {\n"
        "  local int tile[8]; local float4 v[8]; int i = get_global_id(0), l = get_local_id(0);\n"
        "%s}",
        strstr(body, "sub_group") ? "__attribute__((intel_reqd_sub_group_size(4)))" : "", body);
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", "k");
    cl_mem buffer = fixture_buffer(sizeof zeros, zeros);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, GROUP * sizeof(cl_int), NULL));

    bool failed = launch_twice(kernel, ITEMS, GROUP);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return failed;
}

TEST(a_missing_barrier_names_both_lines_once)
{
    assert_true(check("  tile[l] = i + 1;\n  out[i] = tile[7 - l];\n"));
    assert_string_equal(report, "weft: data race in kernel k (and 15 more like it) [data-race]\n"
                                "  4 bytes of local memory at offset 16 of 'tile'\n"
                                "  work-item 3 (group 0) reads at <source>:4\n"
                                "      out[i] = tile[7 - l];\n"
                                "  work-item 4 (group 0) writes at <source>:3\n"
                                "      tile[l] = i + 1;\n");
}

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
#define SUB_GROUP_BARRIER "sub_group_barrier(CLK_LOCAL_MEM_FENCE);"

TEST(faults_are_found)
{
    static const char *const cases[][2] = {
        {"out[i] = i + 1;" BARRIER "out[16 + i] = out[i % 8];", "work-item 8 (group 1) reads"},
        {"out[1] += 1;", "4 bytes of global memory at offset 4 of 'out'"},
        {"if (i == 0) *out = 5; else atomic_inc(out);", "atomically writes at <source>:3"},
        {"\n\nvstore2((int2)(i, -i), 0, out + i);", "writes at <source>:5\n      vstore2("},
        {"((global char *)out)[i / 2] = i;", "1 byte of global memory at offset 0"},
        {"int *p = l % 2 ? (int *)given : (int *)tile; *p = i;", "local memory at offset 0 of"},
        {"if (i < 8) given[l] = 1;" BARRIER "out[i] = given[l];", "'given', which was unwritten"},
        {"out[i << 26] = 1;", "offset 268435456 of argument 0 'out', which has 256 bytes"},
        {"int own[2] = {0}; out[i] = own[i];", "offset 8 of a private variable"},
        {"tile[l] = i + 1;" SUB_GROUP_BARRIER "out[i] = tile[l ^ 4];", "data race"},
        {"v[l] = i;" BARRIER "v[l].zw = i + 1; out[i] = length(v[7 - l].xw);", "data race"},
        {"v[l].x = i;" BARRIER "out[i] = v[7 - l].y;", "offset 116 of 'v', which was unwritten"},
        {"atomic_inc(&tile[0]);" BARRIER "out[i] = tile[0];", "'tile', which was unwritten"},
        {"if (l < 4)\n" BARRIER "\nelse\n" BARRIER, "work-item 4 (group 0) waits at <source>:6"},
        {"if (l == 0) return;" BARRIER, "work-item 0 (group 0) returns without reaching it"},
        {"if (l == 7) return;" BARRIER, "work-item 7 (group 0) returns without reaching it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!check(cases[i][0]) || !strstr(report, cases[i][1]))
            fail_msg("%s\ngave: %s", cases[i][0], report);
}

TEST(sound_kernels_pass)
{
    static const char *const cases[] = {
        "tile[l] = i;" BARRIER "out[i] = tile[7 - l];" BARRIER "tile[l] = 0;",
        "((global char *)out)[i] = i; out[16 + i] = out[40];",
        "tile[l] = i + 1;" SUB_GROUP_BARRIER "out[i] = tile[l ^ 3];",
        "tile[l] = sub_group_reduce_add(i);" BARRIER "out[i] = sub_group_reduce_max(tile[l ^ 4]);",
        "*out = 1;",
        "v[l] = i;" BARRIER "v[l].z = i + 1; out[i] = length(v[7 - l].yx) + v[7 - l][l % 2];",
        "if (l % 2) v[l / 2].xz = i; else v[l / 2].y = i;",
        "if (l == 0) atomic_xchg(given, 0);" BARRIER "atomic_inc(given); atomic_add(out, i);",
        "v[l].x = i;" BARRIER "out[i] = v[7 - l].x;",
        "int own[2]; int *p = i % 2 ? own : own + 1; *p = i; out[i] = *p;",
        "event_t e = async_work_group_copy(given, out, 8, 0); wait_group_events(1, &e);"
        "out[16 + i] = given[7 - l] + work_group_reduce_add(i);",
        "out[1 + i] = i; mem_fence(CLK_GLOBAL_MEM_FENCE);"
        "if (atomic_inc(out) % 16 == 15) { mem_fence(CLK_GLOBAL_MEM_FENCE); out[20] = out[1]; }",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (check(cases[i]) || *report)
            fail_msg("%s\ngave: %s", cases[i], report);
}

int main(void)
{
    setenv("WEFT_CHECK", "race", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_barrier_names_both_lines_once),
        cmocka_unit_test(faults_are_found),
        cmocka_unit_test(sound_kernels_pass),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
