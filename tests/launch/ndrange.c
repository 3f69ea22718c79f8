// Index spaces: every item runs once, with the right ids, and bad ranges are refused.
#include "base/numbers.h"
#include "support/fixture.h"

#include <stdlib.h>

static const char source[] =
    "size_t index(void) {"
    "  size_t i = 0;"
    "  for (int d = 2; d >= 0; d--)"
    "    i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);"
    "  return i;"
    "}"
    "kernel void count(global ulong *out) {"
    "  out[index()] += 1 + get_global_id(0) + 3 * get_global_id(1) + 7 * get_global_id(2);"
    "}"
    "kernel void describe(global ulong *out) {"
    "  global ulong *mine = out + 12 * index();"
    "  for (int d = 0; d < 3; d++) {"
    "    *mine++ = get_local_id(d); *mine++ = get_group_id(d);"
    "    *mine++ = get_local_size(d); *mine++ = get_num_groups(d);"
    "  }"
    "}"
    "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void required(global ulong *out) {"
    "  *out = get_local_size(0) * 10 + get_local_size(1);"
    "}"
    "kernel void reverse(global ulong *out, local uint *shared) {"
    "  size_t id = get_local_id(0), size = get_local_size(0);"
    "  shared[32 * id] = get_global_id(0);"
    "  barrier(CLK_LOCAL_MEM_FENCE);"
    "  out[get_global_id(0)] = shared[32 * (size - 1 - id)];"
    "}";

typedef struct range {
    cl_uint dimensions;
    size_t offset[3], global[3], local[3]; // a local size of zeros stands for NULL
} range;

static cl_int enqueue(cl_kernel kernel, const range *sizes)
{
    return clEnqueueNDRangeKernel(fixture.queue, kernel, sizes->dimensions, sizes->offset,
                                  sizes->global, sizes->local[0] ? sizes->local : NULL, 0, NULL,
                                  NULL);
}

static size_t volume(const range *sizes)
{
    return sizes->global[0] * sizes->global[1] * sizes->global[2];
}

// Returns the output, to free.
static cl_ulong *run(cl_kernel kernel, const range *sizes, size_t words_per_item)
{
    size_t bytes = volume(sizes) * words_per_item * sizeof(cl_ulong);
    cl_mem buffer = fixture_buffer(bytes, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(enqueue(kernel, sizes));
    cl_ulong *out = malloc(bytes);
    fixture_read(buffer, bytes, out);
    assert_cl(clReleaseMemObject(buffer));
    return out;
}

static size_t coordinate(const range *sizes, size_t index, unsigned dimension)
{
    for (unsigned d = 0; d < dimension; d++)
        index /= sizes->global[d];
    return index % sizes->global[dimension];
}

TEST(every_item_runs_once)
{
    static const range ranges[] = {
        {1, {0}, {1, 1, 1}, {1, 1, 1}},     {1, {0}, {100003, 1, 1}, {0}},
        {1, {5}, {40000, 1, 1}, {1, 1, 1}}, {1, {(size_t)1 << 40}, {300, 1, 1}, {100, 1, 1}},
        {2, {3, 9}, {331, 257, 1}, {0}},    {2, {0}, {3, 20000, 1}, {3, 5, 1}},
        {3, {1, 2, 3}, {37, 41, 43}, {0}},  {3, {0}, {1, 2, 30000}, {1, 2, 3}},
    };
    cl_kernel kernel = fixture_kernel(source, NULL, "count");
    for (const range *sizes = ranges; sizes < ranges + COUNT_OF(ranges); sizes++) {
        cl_ulong *out = run(kernel, sizes, 1);
        for (size_t i = 0; i < volume(sizes); i++) {
            size_t id[3];
            for (unsigned d = 0; d < 3; d++)
                id[d] = sizes->offset[d] + coordinate(sizes, i, d);
            assert_int_equal(out[i], 1 + id[0] + 3 * id[1] + 7 * id[2]);
        }
        free(out);
    }
    assert_cl(clReleaseKernel(kernel));
}

static void check_groups(cl_kernel kernel, const range *sizes)
{
    cl_ulong *out = run(kernel, sizes, 12);
    for (size_t i = 0; i < volume(sizes); i++) {
        for (unsigned d = 0; d < 3; d++) {
            size_t local = sizes->local[0] ? sizes->local[d] : out[4 * d + 2];
            size_t id = coordinate(sizes, i, d), global = sizes->global[d];
            assert_true(sizes->local[0] || global % local == 0);
            const cl_ulong expected[] = {id % local, id / local,
                                         min_u64(local, global - id / local * local),
                                         divide_up(global, local)};
            assert_memory_equal(out + 12 * i + 4 * d, expected, sizeof expected);
        }
    }
    free(out);
}

TEST(groups_are_as_enqueued_or_divide_the_range)
{
    static const range ranges[] = {
        {1, {7}, {35, 1, 1}, {5, 1, 1}}, {3, {1, 2, 3}, {6, 10, 4}, {3, 5, 2}},
        {1, {0}, {1009, 1, 1}, {0}},     {1, {0}, {4800, 1, 1}, {0}},
        {3, {0}, {6, 30, 14}, {0}},
    };
    cl_kernel kernel = fixture_kernel(source, NULL, "describe");
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        check_groups(kernel, &ranges[i]);
    assert_cl(clReleaseKernel(kernel));
}

TEST(last_groups_may_be_smaller_from_opencl_c_2)
{
    static const range ranges[] = {
        {1, {7}, {37, 1, 1}, {16, 1, 1}},
        {3, {0}, {7, 3, 5}, {3, 4, 2}},
    };
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", "describe");
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        check_groups(kernel, &ranges[i]);
    assert_cl(clReleaseKernel(kernel));

    kernel = fixture_kernel(source, "-cl-std=CL3.0 -cl-uniform-work-group-size", "describe");
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_cl_error(enqueue(kernel, &ranges[0]), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(clReleaseKernel(kernel));
}

TEST(required_size_is_the_default_and_the_only_one)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "required");
    cl_ulong *out = run(kernel, &(range){2, {0}, {4, 2, 1}, {0}}, 1);
    assert_int_equal(*out, 42);
    free(out);
    assert_cl_error(enqueue(kernel, &(range){2, {0}, {8, 2}, {8, 1}}), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(enqueue(kernel, &(range){2, {0}, {6, 2}, {0}}), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(enqueue(kernel, &(range){1, {0}, {8}, {0}}), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl_error(clEnqueueTask(fixture.queue, kernel, 0, NULL, NULL),
                    CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(clReleaseKernel(kernel));
}

TEST(largest_group_with_all_local_memory)
{
    const range sizes = {1, {0}, {8192, 1, 1}, {4096, 1, 1}};
    cl_ulong bytes;
    assert_cl(
        clGetDeviceInfo(fixture.device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    assert_true(bytes >= 4096 * 32 * sizeof(cl_uint));
    cl_kernel kernel = fixture_kernel(source, NULL, "reverse");
    assert_cl(clSetKernelArg(kernel, 1, bytes, NULL));
    cl_ulong *out = run(kernel, &sizes, 1);
    for (size_t i = 0; i < 8192; i++)
        assert_int_equal(out[i], i ^ 4095);
    free(out);

    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_cl(clSetKernelArg(kernel, 1, bytes + 1, NULL));
    assert_cl_error(enqueue(kernel, &sizes), CL_OUT_OF_RESOURCES);
    assert_cl(clSetKernelArg(kernel, 1, SIZE_MAX, NULL));
    assert_cl_error(enqueue(kernel, &sizes), CL_OUT_OF_RESOURCES);
    assert_cl(clReleaseKernel(kernel));
}

TEST(bad_ranges_are_refused_and_empty_ones_do_nothing)
{
    static const struct {
        range sizes;
        cl_int error;
    } cases[] = {
        {{0, {0}, {1}, {0}}, CL_INVALID_WORK_DIMENSION},
        {{4, {0}, {1, 1, 1}, {0}}, CL_INVALID_WORK_DIMENSION},
        {{1, {SIZE_MAX}, {2}, {0}}, CL_INVALID_GLOBAL_OFFSET},
        {{2, {0}, {SIZE_MAX / 2, 3}, {0}}, CL_INVALID_GLOBAL_WORK_SIZE},
        {{1, {0}, {10}, {3}}, CL_INVALID_WORK_GROUP_SIZE},
        {{2, {0}, {4, 4}, {4, 0}}, CL_INVALID_WORK_GROUP_SIZE},
        {{2, {0}, {128, 64}, {128, 64}}, CL_INVALID_WORK_GROUP_SIZE},
        {{1, {0}, {4097}, {4097}}, CL_INVALID_WORK_ITEM_SIZE},
        {{1, {0}, {0}, {64}}, CL_SUCCESS},
        {{3, {0}, {SIZE_MAX, SIZE_MAX, 0}, {0}}, CL_SUCCESS},
    };
    cl_kernel kernel = fixture_kernel(source, NULL, "count");
    assert_cl_error(enqueue(kernel, &(range){1, {0}, {1}, {0}}), CL_INVALID_KERNEL_ARGS);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cl_error(enqueue(kernel, &cases[i].sizes), cases[i].error);
    assert_cl(clFinish(fixture.queue));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_runs_once),
        cmocka_unit_test(groups_are_as_enqueued_or_divide_the_range),
        cmocka_unit_test(last_groups_may_be_smaller_from_opencl_c_2),
        cmocka_unit_test(required_size_is_the_default_and_the_only_one),
        cmocka_unit_test(largest_group_with_all_local_memory),
        cmocka_unit_test(bad_ranges_are_refused_and_empty_ones_do_nothing),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
