// A constant that a loop keeps in an xmm register must outlast shuffles of undefined ymm ones.
#include "support/fixture.h"

#include <stdlib.h>

enum {
    WIDTH = 16,
    HEIGHT = 4,
    DEPTH = 8,
    ITEMS = WIDTH * HEIGHT * DEPTH,
    COUNTERS = 8,
};

static const char source[] =
    "kernel void k(global uint *out, global uint *keys, global uint *counters, local uint *tile,\n"
    "              int w, int h, int count)\n"
    "{\n"
    "    int x = get_global_id(0) - get_global_offset(0);\n"
    "    int y = get_global_id(1) - get_global_offset(1);\n"
    "    int z = get_global_id(2) - get_global_offset(2);\n"
    "    int id = (z * h + y) * w + x;\n"
    "    int row = get_local_id(2) * get_local_size(1) + get_local_id(1);\n"
    "    tile[row * get_local_size(0) + get_local_id(0)] = id * 2654435761u;\n"
    "    for (uint i = 0; i < 3; i++)\n"
    "        atomic_add(&counters[keys[(id + 5) % count * 2] & 7], x ^ clz(i));\n"
    "    out[id] = 0;\n"
    "}\n";

TEST(an_index_that_wraps_is_noticed_in_every_row)
{
    cl_uint keys[2 * ITEMS + 2] = {0}, counters[COUNTERS] = {0}, expected[COUNTERS] = {0};
    for (cl_uint i = 0; i < 2 * ITEMS + 2; i++)
        keys[i] = i < 2 * ITEMS ? i / 2 % 7 : 7;
    // The remedy must outlast the linking of another kernel.
    cl_kernel first = fixture_kernel("kernel void first(void) {}", NULL, "first");
    fixture_run(first, 1, 1);
    assert_cl(clReleaseKernel(first));
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_mem buffers[] = {fixture_buffer(ITEMS * sizeof(cl_uint), NULL),
                        fixture_buffer(sizeof keys, keys),
                        fixture_buffer(sizeof counters, counters)};
    fixture_set_buffers(kernel, 3, buffers);
    assert_cl(clSetKernelArg(kernel, 3, 64, NULL));
    const cl_int sizes[] = {WIDTH, HEIGHT, ITEMS};
    for (cl_uint i = 0; i < 3; i++)
        assert_cl(clSetKernelArg(kernel, 4 + i, sizeof sizes[i], &sizes[i]));
    const size_t offset[] = {16, 16, 16}, global[] = {WIDTH, HEIGHT, DEPTH}, local[] = {2, 1, 2};
    assert_cl(
        clEnqueueNDRangeKernel(fixture.queue, kernel, 3, offset, global, local, 0, NULL, NULL));
    fixture_read(buffers[2], sizeof counters, counters);
    for (size_t id = 0; id < ITEMS; id++)
        for (cl_uint zeros = 30; zeros <= 32; zeros++)
            expected[keys[(id + 5) % ITEMS * 2]] += id % WIDTH ^ zeros;
    assert_memory_equal(counters, expected, sizeof expected);
    for (size_t i = 0; i < 3; i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
#ifdef __x86_64__
    setenv("WEFT_CPU", "avx", true);
#endif
    setenv("WEFT_WIDTH", "32", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_that_wraps_is_noticed_in_every_row)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
