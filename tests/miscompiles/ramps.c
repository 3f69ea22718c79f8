// Indices with run-time strides and divisors.
#include "support/fixture.h"

#include <stdlib.h>

enum {
    ITEMS = 1024,
    PLANES = 17,
    ROW = 100,
    IDLE_ITEMS = 3,
};

static const char source[] =
    "#define FOUR(F, a, b, c, d) F(a) F(b) F(c) F(d)\n"
    "#define ALL(F) FOUR(F, 0, 1, 2, 3) FOUR(F, 4, 5, 6, 7) FOUR(F, 8, 9, 10, 11) \\\n"
    "               FOUR(F, 12, 13, 14, 15)\n"
    "#define LOAD(k) int v##k = in[i + k * 1024];\n"
    "#define ADD(k) out[i + k * 1024] += v##k;\n"
    "kernel void many_sums(global int *out, global const int *in, int n)\n"
    "{\n"
    "    int i = get_global_id(0), row = i / n;\n"
    "    ALL(LOAD)\n"
    "    ALL(ADD)\n"
    "    out[i + 16 * 1024] += in[row];\n"
    "}\n"
    "kernel void shifted(global int *out, global const int *in, int step, int low, int high)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    if (in[i] >= 3)\n"
    "        out[i] = in[(int)((uint)i * step + low) + high];\n"
    "}\n";

static cl_int results[PLANES * ITEMS];

// The input counts from zero, and the output starts as zeros.
static void run(const char *name, cl_uint count, const cl_int *values)
{
    for (int i = 0; i < PLANES * ITEMS; i++)
        results[i] = i;
    cl_kernel kernel = fixture_kernel(source, NULL, name);
    cl_mem buffers[] = {fixture_buffer(sizeof results, NULL),
                        fixture_buffer(sizeof results, results)};
    fixture_set_buffers(kernel, 2, buffers);
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clSetKernelArg(kernel, 2 + i, sizeof values[i], &values[i]));
    fixture_run(kernel, ITEMS, ITEMS);
    fixture_read(buffers[0], sizeof results, results);
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(clReleaseKernel(kernel));
}

TEST(a_block_in_batches_stores_nothing_before_it_gives_up)
{
    run("many_sums", 1, (cl_int[]){ROW});
    for (int i = 0; i < PLANES * ITEMS; i++)
        assert_int_equal(results[i], i / ITEMS < PLANES - 1 ? i : i % ITEMS / ROW);
}

TEST(the_index_of_an_inactive_first_lane_may_wrap)
{
    run("shifted", 3, (cl_int[]){1, INT32_MAX - 1, INT32_MAX});
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(results[i], i < IDLE_ITEMS ? 0 : i - IDLE_ITEMS);
}

int main(void)
{
    setenv("WEFT_CODE", "full", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_in_batches_stores_nothing_before_it_gives_up),
        cmocka_unit_test(the_index_of_an_inactive_first_lane_may_wrap)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
