// Pipes carry each packet once, keep reservations in order, and refuse what does not fit.
#include "support/fixture.h"

enum {
    ITEMS = 96,
    GROUP = 32,
    CAPACITY = 150
};

static const char source[] =
    "kernel void put(write_only pipe int out, global int *results) {\n"
    "    int id = get_global_id(0);\n"
    "    results[id] = write_pipe(out, &id);\n"
    "}\n"
    "kernel void take(read_only pipe int in, global int *results) {\n"
    "    int value;\n"
    "    if (read_pipe(in, &value) == 0) atomic_inc(&results[value]);\n"
    "}\n"
    "kernel void count(read_only pipe int in, global int *results) {\n"
    "    results[get_global_id(0)] = get_pipe_num_packets(in) + 1000 * get_pipe_max_packets(in);\n"
    "}\n"
    "kernel void put_groups(write_only pipe int out, global int *results) {\n"
    "    int id = get_global_id(0);\n"
    "    reserve_id_t room = work_group_reserve_write_pipe(out, get_local_size(0));\n"
    "    results[id] = write_pipe(out, room, get_local_id(0), &id) +\n"
    "                  2 * write_pipe(out, room, get_local_size(0), &id);\n"
    "    work_group_commit_write_pipe(out, room);\n"
    "}\n"
    "kernel void take_pairs(read_only pipe int in, global int *results) {\n"
    "    int first, second;\n"
    "    reserve_id_t pair = reserve_read_pipe(in, 2);\n"
    "    if (!is_valid_reserve_id(pair)) return;\n"
    "    read_pipe(in, pair, 1, &second);\n"
    "    read_pipe(in, pair, 0, &first);\n"
    "    commit_read_pipe(in, pair);\n"
    "    results[first] = results[second] = second - first;\n"
    "}\n";

static void run(const char *name, cl_mem pipe, int results[ITEMS])
{
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", name);
    cl_mem objects[] = {pipe, fixture_buffer(ITEMS * sizeof(int), (int[ITEMS]){0})};
    fixture_set_buffers(kernel, 2, objects);
    fixture_run(kernel, ITEMS, GROUP);
    fixture_read(objects[1], ITEMS * sizeof(int), results);
    assert_cl(clReleaseMemObject(objects[1]));
    assert_cl(clReleaseKernel(kernel));
}

static void expect_all(const char *name, cl_mem pipe, int expected)
{
    int results[ITEMS];
    run(name, pipe, results);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(results[i], expected);
}

// The second round goes past the end of the ring.
TEST(each_packet_arrives_once)
{
    cl_mem pipe = clCreatePipe(fixture.context, 0, sizeof(int), CAPACITY, NULL, NULL);
    for (int round = 0; round < 2; round++) {
        expect_all("put", pipe, 0);
        expect_all("count", pipe, ITEMS + 1000 * CAPACITY);
        expect_all("take", pipe, 1);
        expect_all("take", pipe, 0);
    }
    assert_cl(clReleaseMemObject(pipe));
}

TEST(a_full_pipe_refuses_packets)
{
    cl_mem pipe = clCreatePipe(fixture.context, 0, sizeof(int), CAPACITY, NULL, NULL);
    expect_all("put", pipe, 0);
    int results[ITEMS], refused = 0;
    run("put", pipe, results);
    for (int i = 0; i < ITEMS; i++)
        refused += results[i] < 0;
    assert_int_equal(refused, 2 * ITEMS - CAPACITY);
    assert_cl(clReleaseMemObject(pipe));
}

TEST(reservations_keep_their_order_and_bounds)
{
    cl_mem pipe = clCreatePipe(fixture.context, 0, sizeof(int), CAPACITY, NULL, NULL);
    expect_all("put_groups", pipe, -2);
    expect_all("take_pairs", pipe, 1);
    assert_cl(clReleaseMemObject(pipe));
}

TEST(packets_larger_than_the_pipe_s_are_refused)
{
    cl_mem pipe = clCreatePipe(fixture.context, 0, 1, CAPACITY, NULL, NULL);
    expect_all("put", pipe, -1);
    assert_cl(clReleaseMemObject(pipe));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_packet_arrives_once),
        cmocka_unit_test(a_full_pipe_refuses_packets),
        cmocka_unit_test(reservations_keep_their_order_and_bounds),
        cmocka_unit_test(packets_larger_than_the_pipe_s_are_refused),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
