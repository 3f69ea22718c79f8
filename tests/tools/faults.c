// WEFT_CHECK=1: what it reports, what it prevents, and what it must leave alone.
#include "base/numbers.h"
#include "reports.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GROUP = 32,
    ITEMS = 2 * GROUP,
    BYTES = ITEMS * sizeof(cl_int),
};

// `out` is a sub-buffer, the middle third of this. It starts as -1 everywhere.
static cl_int memory[3 * ITEMS];
static cl_int *const out = memory + ITEMS;

// Launches the body, which starts on line 5. Returns whether the launches failed.
static bool check(const char *body, const char *options)
{
    // A process reports a fault of a kernel only once, so each kernel has a name of its own.
    static unsigned count;
    char source[1024], name[16];
    sprintf(name, "k%u", count++);
    sprintf(
        source,
        "constant int table[4] = {1, 2, 3, 4}; typedef struct { int a[8]; } record;\n"
        "__attribute__((noinline)) int get(const int *p, int at) { return p[at]; }\n"
        "kernel void %s(global int *out, global int *in, global int *none, local int *given) {\n"
        "  local int tile[32]; int i = get_global_id(0), l = get_local_id(0);\n"
        "%s}",
        name, body);
    cl_kernel kernel = fixture_kernel(source, options, name);

    memset(memory, -1, sizeof memory);
    cl_mem whole = fixture_buffer(sizeof memory, memory);
    cl_mem buffers[] = {
        clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){BYTES, BYTES},
                          NULL),
        clCreateBuffer(fixture.context, CL_MEM_READ_ONLY, BYTES, NULL, NULL),
        NULL,
    };
    fixture_set_buffers(kernel, COUNT_OF(buffers), buffers);
    assert_cl(clSetKernelArg(kernel, 3, GROUP * sizeof(cl_int), NULL));
    bool failed = launch_twice(kernel, ITEMS, GROUP);

    cl_int in[ITEMS];
    fixture_read(whole, sizeof memory, memory);
    fixture_read(buffers[1], sizeof in, in);
    for (int i = 0; i < ITEMS; i++)
        if (in[i] != 0 || out[i - ITEMS] != -1 || out[i + ITEMS] != -1)
            fail_msg("%s\nmade its bad access", body);
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(clReleaseMemObject(whole));
    assert_cl(clReleaseKernel(kernel));
    return failed;
}

#define OPTIONS "-cl-std=CL3.0 -w"
#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);"

TEST(an_overrun_is_reported_once_and_the_other_items_run)
{
    assert_true(check("  out[i + 3] = i;\n", OPTIONS));
    assert_string_equal(
        report, "weft: out-of-bounds access in kernel k0 (and 2 more like it) [out-of-bounds]\n"
                "  4 bytes at offset 256 of argument 0 'out', which has 256 bytes\n"
                "  work-item 61 (group 1) writes at <source>:5\n"
                "      out[i + 3] = i;\n");
    assert_non_null(strstr(fixture_last_error(), "WEFT_CHECK"));
    for (int i = 3; i < ITEMS; i++)
        assert_int_equal(out[i], i - 3);
}

TEST(a_bad_load_gives_zero)
{
    assert_true(check("out[i] = table[i];", OPTIONS " -g -cl-opt-disable"));
    assert_non_null(strstr(report, "offset 16 of constant variable 'table', which has 16 bytes"));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i < 4 ? i + 1 : 0);
}

TEST(a_bad_load_of_a_struct_gives_zero_and_no_other_report)
{
    assert_true(check("record r = ((global record *)in)[i]; out[i] = r.a[1] ? 5 : 6;", OPTIONS));
    assert_non_null(strstr(report, "32 bytes at offset 256 of argument 1 'in'"));
    assert_null(strstr(report, "uninitialised"));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 6);
}

TEST(faults_are_found)
{
    static const char *const cases[][2] = {
        {"out[i] = in[i - 1];", "offset -4 of argument 1 'in'"},
        {"out[(size_t)i << 32] = 1;", "offset 17179869184 of argument 0 'out'"},
        {"for (global int *p = out + i; p <= out + 64; p += 64) *p = 1;",
         "offset 256 of argument 0"},
        {"out[i] = (i % 2 ? in : out)[i + 1];", "offset 256 of argument 1 'in'"},
        {"global int *all[] = {out, out + 1, in}; all[i % 2][i] = 0;", "offset 256 of argument 0"},
        {"((global record *)out)[i] = (record){{i}};", "32 bytes at offset 256"},
        {"\nvstore4((int4)i, 0, out + i);", "writes at <source>:6\n      vstore4("},
        {"while (atomic_cmpxchg(out + 64, 7, 8) != 7);", "offset 256 of argument 0"},
        {"tile[l + 1] = i;", "offset 128 of local variable 'tile', which has 128 bytes"},
        {"given[i] = i;", "offset 128 of argument 3 'given', which has 128 bytes"},
        {"async_work_group_copy(given, in + 33, 32, 0);", "of argument 1 'in'"},
        {"int own[4] = {0}; own[4] = i; out[i] = own[0];",
         "offset 16 of a private variable declared at <source>:5, which has 16 bytes"},
        {"int own[4] = {i}; out[i] = get(own, l);", "reads at <source>:2"},
        {"{ static constant int t[2] = {1, 2}; out[i] = t[i % 2]; }"
         "static constant int t[3] = {1, 2, 3}; out[i] += t[l];",
         "offset 12 of constant variable 't', which"},
        {"out[i] = none[i];", "offset 0 of argument 2 'none', which is null"},
        {"*(global int *)(size_t)in[i] = 1;", "null pointer access"},
        {"in[i] = 1;", "offset 0 of argument 1 'in', which is CL_MEM_READ_ONLY"},
        {"if (i < 8) *(global int4 *)(out + i) = i;",
         "offset 4 of argument 0 'out', which is not a multiple of 16"},
        {"if (l < 4)\n" BARRIER "\nelse\n" BARRIER, "work-item 4 (group 0) waits at <source>:8"},
        {"if (l == 7) return;" BARRIER "out[i] = 1;",
         "work-item 7 (group 0) returns without reaching it"},
        {"for (int n = 0; n < l; n++) {" BARRIER "}" BARRIER "out[i] = l;", "divergent barrier"},
        {"if (l) out[i] = work_group_reduce_add(i);", "waits at <source>:5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!check(cases[i][0], OPTIONS) || !strstr(report, cases[i][1]))
            fail_msg("%s\ngave: %s", cases[i][0], report);
}

TEST(sound_kernels_pass)
{
    static const char *const cases[] = {
        "tile[l] = given[l] = i;" BARRIER "out[i] = tile[31 - l] + get(given, 31 - l);",
        "global int *before = out - 1; before[i + 1] = none ? *none : in[63 - i];",
        "out[i] = i < 61 ? vload4(0, in + i).w : ((global int4 *)in)[15].w + sin(i * 1e9f);",
        "for (int n = 0; n < 3 + in[i]; n++)" BARRIER "if (l) return; out[i] = 1;",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (check(cases[i], OPTIONS) || *report)
            fail_msg("%s\ngave: %s", cases[i], report);
}

TEST(the_end_of_a_buffer_is_not_taken_for_the_start_of_the_next)
{
    cl_kernel kernel = fixture_kernel("kernel void ends(global int *a, global int *b) {\n"
                                      "  global int *end[] = {a + 64, b + 64};\n"
                                      "  end[get_global_id(0)][-1] = 7; }",
                                      NULL, "ends");
    cl_mem whole = fixture_buffer(sizeof memory, NULL), parts[2];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){i * BYTES, BYTES}, NULL);
    fixture_set_buffers(kernel, COUNT_OF(parts), parts);
    assert_false(launch_twice(kernel, 2, 2));
    fixture_read(whole, sizeof memory, memory);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_int_equal(memory[(i + 1) * ITEMS - 1], 7);
        assert_cl(clReleaseMemObject(parts[i]));
    }
    assert_cl(clReleaseMemObject(whole));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_CHECK", "1", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overrun_is_reported_once_and_the_other_items_run),
        cmocka_unit_test(a_bad_load_gives_zero),
        cmocka_unit_test(a_bad_load_of_a_struct_gives_zero_and_no_other_report),
        cmocka_unit_test(faults_are_found),
        cmocka_unit_test(sound_kernels_pass),
        cmocka_unit_test(the_end_of_a_buffer_is_not_taken_for_the_start_of_the_next),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
