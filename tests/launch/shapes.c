// Small kernels of the shapes that break other CPU drivers.
#include "support/run_once.h"

enum {
    GROUP = 13,
    GROUPS = 3,
    ITEMS = GROUP * GROUPS
};

// Runs `k(global int *out, int n)` over ITEMS items, with `out` starting as zeros.
static void run(const char *source, cl_int n, cl_int out[ITEMS])
{
    run_once(&(single_run){source, ITEMS, GROUP, out, ITEMS * sizeof *out, .n = n});
}

TEST(shared_barrier_in_a_loop_of_uneven_length)
{
    cl_int out[ITEMS];
    run("kernel void k(global int *out, int n) {"
        "  local int shared[13];"
        "  int id = get_local_id(0), sum = 0;"
        "  shared[id] = 100 * id;"
        "  for (int i = 0; i <= id + 2; i++) {"
        "    if (i == n) {"
        "      barrier(CLK_LOCAL_MEM_FENCE);"
        "      sum += shared[12 - id];"
        "    }"
        "    sum += i;"
        "  }"
        "  out[get_global_id(0)] = sum;"
        "}",
        1, out);
    for (int i = 0; i < ITEMS; i++) {
        int id = i % GROUP;
        assert_int_equal(out[i], 100 * (12 - id) + (id + 2) * (id + 3) / 2);
    }
}

TEST(endless_loop_that_is_never_entered)
{
    cl_int out[ITEMS];
    run("kernel void k(global int *out, int n) {"
        "  local int shared[13];"
        "  int id = get_local_id(0);"
        "  shared[id] = get_global_id(0);"
        "  if (id == n) while (1) {}"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  out[get_global_id(0)] = shared[(id + 1) % 13];"
        "}",
        -1, out);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i / GROUP * GROUP + (i + 1) % GROUP);
}

TEST(sixteen_optional_barriers)
{
    const cl_int taken = 0x9a5d;
    cl_int out[ITEMS];
    run("#define ONE(b) if (n >> (b) & 1) { shared[(b) * 13 + id] = value;"
        "  barrier(CLK_LOCAL_MEM_FENCE); value = shared[(b) * 13 + (id + 1) % 13]; }\n"
        "#define FOUR(b) ONE(b) ONE(b + 1) ONE(b + 2) ONE(b + 3)\n"
        "kernel void k(global int *out, int n) {"
        "  local int shared[16 * 13];"
        "  int id = get_local_id(0), value = id;"
        "  FOUR(0) FOUR(4) FOUR(8) FOUR(12)"
        "  out[get_global_id(0)] = value;"
        "}",
        taken, out);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], (i + __builtin_popcount(taken)) % GROUP);
}

TEST(early_return_before_a_barrier)
{
    cl_int out[ITEMS];
    run("kernel void k(global int *out, int n) {"
        "  local int first;"
        "  int i = get_global_id(0);"
        "  if (i >= n) return;"
        "  if (get_local_id(0) == 0) first = i + 1;"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  if (i % 2) return;"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  out[i] = first;"
        "}",
        GROUP + 6, out);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i < GROUP + 6 && i % 2 == 0 ? i / GROUP * GROUP + 1 : 0);
}

TEST(kernel_calls_a_kernel)
{
    cl_int out[ITEMS];
    run("kernel void inner(global int *out, local int *shared, int n) {"
        "  shared[get_local_id(0)] = get_global_id(0) * n;"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  out[get_global_id(0)] = shared[12 - get_local_id(0)];"
        "}"
        "kernel void k(global int *out, int n) {"
        "  local int shared[13];"
        "  inner(out, shared, n + 1);"
        "}",
        2, out);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 3 * (i / GROUP * GROUP + 12 - i % GROUP));
}

TEST(division_never_traps)
{
    cl_int out[ITEMS];
    run("kernel void k(global int *out, int n) {"
        "  int i = get_global_id(0), divisor = i % 3 - 1;"
        "  out[i] = n / divisor + n % divisor;"
        "}",
        CL_INT_MIN, out);
    for (int i = 2; i < ITEMS; i += 3)
        assert_int_equal(out[i], CL_INT_MIN);
}

TEST(each_item_has_its_own_copy_of_a_struct)
{
    struct {
        cl_char tag;
        cl_int values[5];
    } given = {7, {10, 20, 30, 40, 50}};
    cl_kernel kernel = fixture_kernel("typedef struct { char tag; int values[5]; } record;"
                                      "kernel void k(global int *out, record r) {"
                                      "  int i = get_global_id(0);"
                                      "  r.values[i % 5] += i;"
                                      "  r.tag++;"
                                      "  barrier(CLK_LOCAL_MEM_FENCE);"
                                      "  int sum = r.tag;"
                                      "  for (int j = 0; j < 5; j++) sum += r.values[j];"
                                      "  out[i] = sum;"
                                      "}",
                                      NULL, "k");
    cl_int out[ITEMS];
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof given, &given));
    for (int round = 0; round < 2; round++) {
        fixture_run(kernel, ITEMS, GROUP);
        fixture_read(buffer, sizeof out, out);
        for (int i = 0; i < ITEMS; i++)
            assert_int_equal(out[i], 158 + i);
    }
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

TEST(arguments_of_every_shape)
{
    cl_kernel kernel = fixture_kernel(
        "kernel void k(global double *out, char c, float3 f, local long *a, ushort s, double d,"
        "              local char *b, long16 l, global int *null) {"
        "  *a = l.sf; *b = c;"
        "  out[0] = *b; out[1] = f.z; out[2] = s; out[3] = d; out[4] = *a; out[5] = !null;"
        "}",
        NULL, "k");
    const cl_double expected[] = {-5, 2.5, 65000, 1e100, -77, 1};
    cl_double out[6];
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_char), &(cl_char){-5}));
    assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_float3), &(cl_float3){{0, 1, 2.5F}}));
    assert_cl(clSetKernelArg(kernel, 6, 1, NULL));
    assert_cl(clSetKernelArg(kernel, 3, sizeof(cl_long), NULL));
    assert_cl(clSetKernelArg(kernel, 4, sizeof(cl_ushort), &(cl_ushort){65000}));
    assert_cl(clSetKernelArg(kernel, 5, sizeof(cl_double), &(cl_double){1e100}));
    assert_cl(clSetKernelArg(kernel, 7, sizeof(cl_long16), &(cl_long16){.s[15] = -77}));
    assert_cl(clSetKernelArg(kernel, 8, sizeof(cl_mem), NULL));
    fixture_run(kernel, 1, 1);
    fixture_read(buffer, sizeof out, out);
    assert_memory_equal(out, expected, sizeof out);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

TEST(megabytes_of_private_memory_across_a_barrier)
{
    cl_int out[ITEMS];
    run("kernel void k(global int *out, int n) {"
        "  int big[1 << 19], i = get_global_id(0);"
        "  for (int j = 0; j < 1 << 19; j += n) big[j] = i + j;"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  out[i] = big[(i + 400) * n];"
        "}",
        1024, out);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i + (i + 400) * 1024);
}

TEST(each_group_runs_once_when_memory_follows_dimension_one)
{
    enum {
        PLANES = 3,
        ROWS = 37,
        LENGTH = 64,
        COLUMNS = 5 * LENGTH
    };
    static cl_int out[PLANES][ROWS][COLUMNS];
    cl_kernel kernel = fixture_kernel(
        "kernel void k(global int *out) {"
        "  local int tile[64];"
        "  int me = get_local_id(1), row = get_global_id(2) * get_global_size(0) + "
        "get_global_id(0);"
        "  tile[me] = me;"
        "  barrier(CLK_LOCAL_MEM_FENCE);"
        "  out[row * get_global_size(1) + get_global_id(1)] += tile[63 - me] +"
        "      100 * get_group_id(0) + 10000 * get_group_id(1) + 100000 * get_group_id(2);"
        "}",
        NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof out, out);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 3, NULL,
                                     (size_t[]){ROWS, COLUMNS, PLANES}, (size_t[]){1, LENGTH, 1}, 0,
                                     NULL, NULL));
    fixture_read(buffer, sizeof out, out);
    for (int z = 0; z < PLANES; z++)
        for (int x = 0; x < ROWS; x++)
            for (int y = 0; y < COLUMNS; y++)
                assert_int_equal(out[z][x][y],
                                 63 - y % LENGTH + 100 * x + 10000 * (y / LENGTH) + 100000 * z);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_barrier_in_a_loop_of_uneven_length),
        cmocka_unit_test(endless_loop_that_is_never_entered),
        cmocka_unit_test(sixteen_optional_barriers),
        cmocka_unit_test(early_return_before_a_barrier),
        cmocka_unit_test(kernel_calls_a_kernel),
        cmocka_unit_test(division_never_traps),
        cmocka_unit_test(each_item_has_its_own_copy_of_a_struct),
        cmocka_unit_test(arguments_of_every_shape),
        cmocka_unit_test(megabytes_of_private_memory_across_a_barrier),
        cmocka_unit_test(each_group_runs_once_when_memory_follows_dimension_one),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
