// Kernels that enqueue kernels: order, events, captures, failures and queues on the device.
#include "support/fixture.h"

#include <pthread.h>
#include <stdio.h>

enum {
    RESULTS = 8
};

static cl_command_queue queue_on_device(cl_command_queue_properties more)
{
    cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | more, 0};
    cl_int error;
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(fixture.context, fixture.device, properties, &error);
    assert_cl(error);
    return queue;
}

// Runs one item of `body`, and returns the launch's status.
static cl_int run(const char *options, const char *functions, const char *body, int *results)
{
    char source[2048];
    snprintf(
        source, sizeof source,
        "#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, "
        "__VA_ARGS__)\n#define ONE ndrange_1D(1)\n%s\nkernel void run(global int *out) {\n%s\n}",
        functions, body);
    cl_command_queue queue = queue_on_device(CL_QUEUE_ON_DEVICE_DEFAULT);
    cl_kernel kernel = fixture_kernel(source, options, "run");
    cl_mem buffer = fixture_buffer(RESULTS * sizeof *results, (int[RESULTS]){0});
    fixture_set_buffers(kernel, 1, &buffer);
    cl_event done;
    assert_cl(clEnqueueTask(fixture.queue, kernel, 0, NULL, &done));
    cl_int finished = clFinish(fixture.queue);
    cl_int status = fixture_status(done);
    assert_cl_error(finished, status < 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
    fixture_read(buffer, RESULTS * sizeof *results, results);
    assert_cl(clReleaseEvent(done));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseCommandQueue(queue));
    return status;
}

static void expect(const char *functions, const char *body, const int expected[RESULTS])
{
    int results[RESULTS];
    assert_cl(run("-cl-std=CL3.0", functions, body, results));
    assert_memory_equal(results, expected, sizeof results);
}

TEST(blocks_keep_their_captures_range_and_local_memory)
{
    expect("",
           "for (int i = 0; i < 2; i++) {\n"
           "    long8 wide = 100 * (i + 1);\n"
           "    ENQUEUE(ndrange_1D(4 * i, 4, 4), ^(local void *a, local void *b) {\n"
           "        int own = get_local_id(0);\n"
           "        ((local int *)a)[own] = own;\n"
           "        ((local int *)b)[own] = wide.s7;\n"
           "        barrier(CLK_LOCAL_MEM_FENCE);\n"
           "        out[get_global_id(0)] = ((local int *)a)[3 - own] + ((local int *)b)[0];\n"
           "    }, 16u, 16u);\n"
           "}",
           (int[]){103, 102, 101, 100, 203, 202, 201, 200});
}

TEST(a_long_chain_uses_no_stack)
{
    expect("void next(global int *out) { if (++*out < 100000) ENQUEUE(ONE, ^{ next(out); }); }",
           "next(out);", (int[RESULTS]){100000});
}

// The last block is enqueued first, and the first block's event covers its own child.
TEST(events_order_children)
{
    expect("void note(global int *out, int digit) { *out = *out * 10 + digit; }",
           "clk_event_t gate = create_user_event(), first, marked;\n"
           "ENQUEUE(ONE, 1, &gate, 0, ^{ note(out, 4); });\n"
           "ENQUEUE(ONE, 0, 0, &first, ^{ note(out, 1); ENQUEUE(ONE, ^{ note(out, 2); }); });\n"
           "enqueue_marker(get_default_queue(), 1, &first, &marked);\n"
           "ENQUEUE(ONE, 1, &marked, 0, ^{\n"
           "    note(out, 3);\n"
           "    set_user_event_status(gate, CL_COMPLETE);\n"
           "    release_event(gate);\n"
           "});\n"
           "release_event(first);\n"
           "release_event(marked);",
           (int[RESULTS]){1234});
}

TEST(an_event_that_fails_or_never_ends_fails_the_launch)
{
    const char *wait = "clk_event_t gate = create_user_event();\n"
                       "ENQUEUE(ONE, 1, &gate, 0, ^{ out[0] = 1; });\n"
                       "ENQUEUE(ONE, ^{ out[1] = 1; FINISH; });";
    const char *endings[] = {"#define FINISH", "#define FINISH set_user_event_status(gate, -1)"};
    for (int i = 0; i < 2; i++) {
        int results[RESULTS];
        assert_true(run("-cl-std=CL3.0", endings[i], wait, results) < 0);
        assert_memory_equal(results, ((int[RESULTS]){0, 1}), sizeof results);
    }
}

TEST(bad_requests_give_their_reason_under_g)
{
    const char *body = "clk_event_t none = CLK_NULL_EVENT;\n"
                       "out[0] = ENQUEUE(ndrange_1D(8192, 8192), ^{});\n"
                       "out[1] = ENQUEUE(ONE, 1, &none, 0, ^{});\n"
                       "out[2] = ENQUEUE(ONE, ^(local void *p) {}, 0u);\n"
                       "out[3] = ENQUEUE(ONE, ^(local void *p) {}, 1u << 30);\n"
                       "queue_t nowhere = CLK_NULL_QUEUE;\n"
                       "out[4] = enqueue_kernel(nowhere, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, ^{});";
    expect("", body, (int[RESULTS]){-101, -101, -101, -101, -101});
    int results[RESULTS];
    assert_cl(run("-cl-std=CL3.0 -g", "", body, results));
    assert_memory_equal(results, ((int[RESULTS]){-160, -57, -51, -5, -102}), sizeof results);
}

TEST(blocks_are_not_among_a_program_s_kernels)
{
    cl_program program =
        fixture_program("kernel void run(queue_t q) { enqueue_kernel(q, 0, ndrange_1D(1), ^{}); }",
                        "-cl-std=CL3.0");
    char names[256];
    cl_uint count;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    assert_string_equal(names, "run");
    cl_kernel kernel;
    assert_cl(clCreateKernelsInProgram(program, 1, &kernel, &count));
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof fixture.queue, &fixture.queue),
                    CL_INVALID_DEVICE_QUEUE);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

static cl_command_queue default_queue(void)
{
    cl_command_queue queue;
    assert_cl(
        clGetCommandQueueInfo(fixture.queue, CL_QUEUE_DEVICE_DEFAULT, sizeof queue, &queue, NULL));
    return queue;
}

TEST(the_default_queue_is_shared_and_replaceable)
{
    cl_command_queue first = queue_on_device(CL_QUEUE_ON_DEVICE_DEFAULT),
                     other = queue_on_device(0);
    assert_ptr_equal(queue_on_device(CL_QUEUE_ON_DEVICE_DEFAULT), first);
    assert_cl(clReleaseCommandQueue(first));
    assert_ptr_equal(default_queue(), first);
    assert_cl_error(clEnqueueBarrier(first), CL_INVALID_COMMAND_QUEUE);
    assert_cl(clSetDefaultDeviceCommandQueue(fixture.context, fixture.device, other));
    assert_ptr_equal(default_queue(), other);
    assert_cl(clReleaseCommandQueue(first));
    assert_cl(clReleaseCommandQueue(other));
    assert_null(default_queue());
}

static void *ask_for_the_default(void *start)
{
    pthread_barrier_wait(start);
    return queue_on_device(CL_QUEUE_ON_DEVICE_DEFAULT);
}

TEST(threads_that_ask_at_once_share_the_default_queue)
{
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, 2);
    for (int round = 0; round < 200; round++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, ask_for_the_default, &start), 0);
        void *own = ask_for_the_default(&start), *other;
        pthread_join(thread, &other);
        assert_ptr_equal(own, other);
        assert_cl(clReleaseCommandQueue(own));
        assert_cl(clReleaseCommandQueue(other));
    }
    pthread_barrier_destroy(&start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_their_captures_range_and_local_memory),
        cmocka_unit_test(a_long_chain_uses_no_stack),
        cmocka_unit_test(events_order_children),
        cmocka_unit_test(an_event_that_fails_or_never_ends_fails_the_launch),
        cmocka_unit_test(bad_requests_give_their_reason_under_g),
        cmocka_unit_test(blocks_are_not_among_a_program_s_kernels),
        cmocka_unit_test(the_default_queue_is_shared_and_replaceable),
        cmocka_unit_test(threads_that_ask_at_once_share_the_default_queue),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
