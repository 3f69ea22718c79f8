// Work-group collective functions, one straight after another, in groups of several shapes.
#include "builtins/support/lanes.h"

#include <stdio.h>

enum {
    MOST_ITEMS = 2 * 4096
};

enum {
    ADD,
    MIN,
    MAX,
    OPERATION_COUNT
};
enum {
    REDUCE,
    INCLUSIVE,
    EXCLUSIVE,
    FORM_COUNT
};
enum {
    BROADCAST = OPERATION_COUNT * FORM_COUNT,
    ANY,
    ALL,
    RESULT_COUNT
};

static const char source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define FORMS(name) *out++ = work_group_reduce_##name(x); \\\n"
    "    *out++ = work_group_scan_inclusive_##name(x); *out++ = "
    "work_group_scan_exclusive_##name(x);\n"
    "kernel void test(global int *in, global double *out) {\n"
    "    size_t count = get_local_size(0) * get_local_size(1) * get_local_size(2);\n"
    "    size_t i = get_group_id(0) * count + get_local_linear_id();\n"
    "    T x = in[i];\n"
    "    out += 12 * i;\n"
    "    FORMS(add) FORMS(min) FORMS(max)\n"
    "    *out++ = work_group_broadcast(x, 0, get_local_size(1) - 1, get_local_size(2) - 1);\n"
    "    *out++ = work_group_any(x == 5) != 0;\n"
    "    *out++ = work_group_all(x) != 0;\n"
    "}\n";

static number combine(int operation, number a, number b)
{
    return operation == ADD ? a + b : operation == MIN ? fminl(a, b) : fmaxl(a, b);
}

static void check_group(const lane_type *type, const size_t *shape, const cl_int *values,
                        double (*results)[RESULT_COUNT])
{
    size_t count = shape[0] * shape[1] * shape[2];
    number identities[] = {0, type->digits ? INFINITY : lanes_greatest(type),
                           type->digits ? -INFINITY : lanes_least(type)};
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        number total = identities[operation];
        for (size_t i = 0; i < count; i++) {
            assert_true(results[i][operation * FORM_COUNT + EXCLUSIVE] == (double)total);
            total = combine(operation, total, values[i]);
            assert_true(results[i][operation * FORM_COUNT + INCLUSIVE] == total);
        }
        for (size_t i = 0; i < count; i++)
            assert_true(results[i][operation * FORM_COUNT + REDUCE] == total);
    }

    bool any = false, all = true;
    for (size_t i = 0; i < count; i++) {
        any |= values[i] == 5;
        all &= values[i] != 0;
    }
    for (size_t i = 0; i < count; i++) {
        assert_true(results[i][BROADCAST] == values[count - shape[0]]);
        assert_true(results[i][ANY] == any && results[i][ALL] == all);
    }
}

static void check_collectives(const lane_type *type, const size_t *shape)
{
    static cl_int values[MOST_ITEMS];
    static double results[MOST_ITEMS][RESULT_COUNT];
    size_t count = shape[0] * shape[1] * shape[2];
    for (size_t i = 0; i < 2 * count; i++)
        values[i] = i < count ? (int)((i + 3) * 5 % 13) - 6 * type->is_signed : 1 + (int)i % 3;

    char options[64];
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DT=%s", type->name);
    cl_kernel kernel = fixture_kernel(source, options, "test");
    cl_mem buffers[] = {fixture_buffer(sizeof values, values),
                        fixture_buffer(sizeof results, NULL)};
    fixture_set_buffers(kernel, 2, buffers);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 3, NULL,
                                     (size_t[]){2 * shape[0], shape[1], shape[2]}, shape, 0, NULL,
                                     NULL));
    fixture_read(buffers[1], sizeof results, results);
    check_group(type, shape, values, results);
    check_group(type, shape, values + count, results + count);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
}

TEST(collectives)
{
    check_collectives(&lane_types[TYPE_INT], (size_t[]){4096, 1, 1});
    check_collectives(&lane_types[TYPE_ULONG], (size_t[]){5, 3, 2});
    check_collectives(&lane_types[TYPE_HALF], (size_t[]){33, 2, 1});
    check_collectives(&lane_types[TYPE_FLOAT], (size_t[]){1, 1, 1});
    check_collectives(&lane_types[TYPE_DOUBLE], (size_t[]){2, 17, 1});
}

// Programs see these functions only once they name one.
TEST(products_bits_and_bfloat16)
{
    cl_kernel kernel = fixture_kernel(
        "#if !cl_khr_work_group_uniform_arithmetic || !cl_intel_bfloat16_conversions\n"
        "#error a macro is missing\n"
        "#endif\n"
        "kernel void test(global int *out) {\n"
        "    int i = get_local_id(0);\n"
        "    out += 6 * i;\n"
        "    out[0] = work_group_reduce_mul(i % 8 == 3 ? 3.0f : 1.0f);\n"
        "    out[1] = work_group_reduce_xor(i * i);\n"
        "    out[2] = work_group_scan_inclusive_or(1L << i) >> 8;\n"
        "    out[3] = work_group_scan_exclusive_logical_and(i - 20);\n"
        "    out[4] = work_group_reduce_logical_xor(i * 2);\n"
        "    out[5] = intel_convert_as_bfloat162_float2(\n"
        "        intel_convert_bfloat162_as_ushort2((float2)(0, 256 + i))).y;\n"
        "}\n",
        "-cl-std=CL3.0", "test");
    enum {
        ITEMS = 38
    };
    cl_int out[ITEMS][6], squares = 0;
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, ITEMS, ITEMS);
    fixture_read(buffer, sizeof out, out);
    for (int i = 0; i < ITEMS; i++)
        squares ^= i * i;
    for (int i = 0; i < ITEMS; i++) {
        cl_int expected[] = {243,     squares, ((2LL << i) - 1) >> 8,
                             i <= 20, 1,       256 + 2 * rint(i / 2.0)};
        assert_memory_equal(out[i], expected, sizeof expected);
    }
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(collectives),
                                       cmocka_unit_test(products_bits_and_bfloat16)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
