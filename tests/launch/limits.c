// Launches that ask for very much: in memory, or in number.
#include "support/fixture.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_GROUP = 4096
};

// Each item has a private array of 2^`log_words` ints. Returns how the launch ended.
static cl_int run_with_private_array(unsigned log_words, bool with_barrier)
{
    char options[64];
    sprintf(options, "-D WORDS=(1L<<%u) -D BARRIER=%d", log_words, with_barrier);
    cl_kernel kernel = fixture_kernel("kernel void k(global int *out) {"
                                      "  int big[WORDS], i = get_global_id(0);"
                                      "  big[out[i]] = i;"
                                      "  big[WORDS - 1 - out[i]] = 5;"
                                      "  if (BARRIER) barrier(CLK_LOCAL_MEM_FENCE);"
                                      "  out[i] = big[0] + big[WORDS - 1];"
                                      "}",
                                      options, "k");
    static cl_int out[LARGEST_GROUP];
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    const size_t size = LARGEST_GROUP;
    cl_int result =
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL);
    fixture_read(buffer, sizeof out, out);
    for (int i = 0; i < LARGEST_GROUP; i++)
        assert_int_equal(out[i], result == CL_SUCCESS ? i + 5 : 0);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return result;
}

TEST(megabytes_for_each_item_of_the_largest_group)
{
    assert_cl(run_with_private_array(20, false));
}

TEST(terabytes_for_a_group_are_refused)
{
    assert_cl_error(run_with_private_array(28, true), CL_OUT_OF_RESOURCES);
}

static size_t heap_bytes(void)
{
    struct mallinfo heap = mallinfo();
    return heap.uordblks + heap.hblkhd;
}

TEST(a_million_launches_leave_nothing_behind)
{
    enum {
        ROUNDS = 1000,
        BURST = 1000
    };
    cl_kernel kernel = fixture_kernel("kernel void k(global int *n) { ++*n; }", NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof(cl_int), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    size_t settled = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BURST; i++)
            assert_cl(clEnqueueTask(fixture.queue, kernel, 0, NULL, NULL));
        assert_cl(clFinish(fixture.queue));
        if (round == 2)
            settled = heap_bytes();
    }
    assert_true(heap_bytes() < settled + ROUNDS * BURST);
    cl_int count;
    fixture_read(buffer, sizeof count, &count);
    assert_int_equal(count, ROUNDS * BURST);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

// A waiting thread usually gets to a launch before a worker has woken.
static void *launch_thrice(void *kernel)
{
    for (int i = 0; i < 3; i++)
        fixture_run(kernel, 1, 1);
    return NULL;
}

TEST(a_thread_with_a_small_stack_may_wait_for_a_kernel_with_a_large_frame)
{
    // Unoptimised code gives every value that outlives a block a slot of its own.
    cl_kernel kernel =
        fixture_kernel("#define STEP if (*out < 100) sum = sum * in[0] + in[1] + 1;\n"
                       "#define TEN(x) x x x x x x x x x x\n"
                       "kernel void k(volatile global int *out, volatile global float16 *in) {"
                       "  float16 sum = 0; TEN(TEN(TEN(STEP))) *out += sum.s3;"
                       "}",
                       "-cl-opt-disable", "k");
    cl_mem buffers[] = {fixture_buffer(sizeof(int), NULL),
                        fixture_buffer(2 * sizeof(cl_float16), NULL)};
    fixture_set_buffers(kernel, 2, buffers);
    fixture_run(kernel, 1, 1);

    // The wide guard makes an overflow a crash, where it might have gone unnoticed.
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    pthread_attr_setguardsize(&attributes, 16 << 20);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, launch_thrice, kernel), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);

    int launches;
    fixture_read(buffers[0], sizeof launches, &launches);
    assert_int_equal(launches, 1 + 3);
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(megabytes_for_each_item_of_the_largest_group),
        cmocka_unit_test(terabytes_for_a_group_are_refused),
        cmocka_unit_test(a_million_launches_leave_nothing_behind),
        cmocka_unit_test(a_thread_with_a_small_stack_may_wait_for_a_kernel_with_a_large_frame),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
