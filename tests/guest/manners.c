// The driver leaves its host's signals, floating-point environment, CPU time and memory alone.
#include "support/commands.h"

#include <fenv.h>
#include <float.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static void note_mask(void *mask)
{
    pthread_sigmask(SIG_SETMASK, NULL, mask);
}

// Must be the first test, since it watches the workers start.
TEST(signals_go_to_the_hosts_threads)
{
    struct sigaction before[SIGSYS + 1], after;
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    sigset_t own, workers;
    cl_event event = enqueue_call(fixture.queue, note_mask, &workers, NULL);
    assert_int_equal(poll_event(event), CL_COMPLETE);
    finish_event(event);

    note_mask(&own);
    assert_false(sigismember(&own, SIGINT));
    assert_true(sigismember(&workers, SIGINT) && sigismember(&workers, SIGCHLD));
    assert_false(sigismember(&workers, SIGSEGV));
    for (int number = 1; number <= SIGSYS; number++) {
        sigaction(number, NULL, &after);
        assert_true(after.sa_handler == before[number].sa_handler);
    }
}

static void spoil_float_environment(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); // denormals become zero
#endif
}

TEST(the_float_environment_neither_changes_nor_matters)
{
    enum {
        MANY = 1 << 16
    };
    cl_kernel kernel = fixture_kernel("kernel void odd(global float *out, constant float *in) {\n"
                                      "    out += 3 * get_global_id(0);\n"
                                      "    out[0] = in[0] + in[1];\n"
                                      "    out[1] = in[0] / in[2];\n"
                                      "    out[2] = in[1] * 0.5f;\n"
                                      "}",
                                      NULL, "odd");
    static float found[MANY][3];
    const float inputs[] = {1, FLT_MIN, 0}, expected[] = {1, INFINITY, FLT_MIN / 2};
    cl_mem buffers[] = {fixture_buffer(sizeof found, NULL), fixture_buffer(sizeof inputs, inputs)};
    fixture_set_buffers(kernel, 2, buffers);

    // A second small launch runs inside the call; a large one on the waiter and the workers.
    static const size_t sizes[] = {1, 1, MANY};
    for (size_t run = 0; run < 3; run++) {
        spoil_float_environment();
        int traps = fegetexcept();
        fixture_run(kernel, sizes[run], 0);
        bool kept =
            fegetround() == FE_UPWARD && fegetexcept() == traps && !fetestexcept(FE_DIVBYZERO);
        fesetenv(FE_DFL_ENV);
        assert_true(kept);
        fixture_read(buffers[0], sizeof found, found);
        for (size_t i = 0; i < sizes[run]; i++)
            assert_memory_equal(found[i], expected, sizeof expected);
    }
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
}

static void *open_gate_later(void *gate)
{
    usleep(300000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

TEST(idle_workers_and_waiters_sleep)
{
    cl_event gate = fixture_user_event(), marker = enqueue_marker(fixture.queue, gate);
    pthread_t opener;
    pthread_create(&opener, NULL, open_gate_later, gate);
    double start = cpu_seconds();
    assert_cl(clFinish(fixture.queue));
    assert_true(cpu_seconds() - start < 0.03);
    pthread_join(opener, NULL);
    release_events(2, (cl_event[]){gate, marker});
}

static void launch_often(cl_kernel kernel, int count)
{
    for (int i = 0; i < count; i++) {
        cl_event event;
        clEnqueueTask(fixture.queue, kernel, 0, NULL, &event);
        clReleaseEvent(event);
        if (i % 100 == 99)
            clFinish(fixture.queue);
    }
}

TEST(memory_does_not_grow_over_a_million_launches)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    enum {
        LAUNCHES = 10000
    }; // their heap is their own, and has a leak checker instead
#else
    enum {
        LAUNCHES = 1000000
    };
#endif
    cl_kernel kernel = fixture_kernel("kernel void tick(global int *n) { ++*n; }", NULL, "tick");
    cl_mem counter = fixture_buffer(sizeof(int), NULL);
    fixture_set_buffers(kernel, 1, &counter);
    launch_often(kernel, 1000);
    size_t before = mallinfo().uordblks;
    launch_often(kernel, LAUNCHES);
    assert_in_range(mallinfo().uordblks, 0, before + (64 << 10));

    int ticks;
    fixture_read(counter, sizeof ticks, &ticks);
    assert_int_equal(ticks, 1000 + LAUNCHES);
    clReleaseMemObject(counter);
    clReleaseKernel(kernel);
}

TEST(a_fill_colour_is_converted_in_the_default_environment)
{
    cl_int error;
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1};
    cl_mem image = clCreateImage(fixture.context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                 &shape, NULL, &error);
    assert_cl(error);
    static const float colour[] = {0.11f, NAN, FLT_MAX, 0.75f};
    static const size_t origin[3], region[] = {1, 1, 1};
    feenableexcept(FE_ALL_EXCEPT);
    error = clEnqueueFillImage(fixture.queue, image, colour, origin, region, 0, NULL, NULL);
    fesetenv(FE_DFL_ENV);
    assert_cl(error);
    uint8_t texel[4];
    assert_cl(clEnqueueReadImage(fixture.queue, image, CL_TRUE, origin, region, 0, 0, texel, 0,
                                 NULL, NULL));
    assert_memory_equal(texel, ((uint8_t[]){28, 0, 255, 191}), sizeof texel);
    clReleaseMemObject(image);
}

static void *compute_while_cancelled(void *result)
{
    pthread_cancel(pthread_self());
    cl_kernel kernel = fixture_kernel("kernel void k(global int *out) { *out = 7; }", NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof(int), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1, 0);
    fixture_read(buffer, sizeof(int), result);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state == PTHREAD_CANCEL_ENABLE ? result : NULL;
}

TEST(cancellation_waits_until_a_call_has_returned)
{
    pthread_t thread;
    int result = 0;
    void *ending;
    assert_int_equal(pthread_create(&thread, NULL, compute_while_cancelled, &result), 0);
    pthread_join(thread, &ending);
    assert_ptr_equal(ending, &result);
    assert_int_equal(result, 7);
}

TEST(an_srgb_image_is_made_in_the_default_environment)
{
    cl_int error;
    feenableexcept(FE_ALL_EXCEPT);
    cl_mem image =
        clCreateImage2D(fixture.context, CL_MEM_READ_ONLY,
                        &(cl_image_format){CL_sRGBA, CL_UNORM_INT8}, 1, 1, 0, NULL, &error);
    fesetenv(FE_DFL_ENV);
    assert_cl(error);
    assert_cl(clReleaseMemObject(image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signals_go_to_the_hosts_threads),
        cmocka_unit_test(the_float_environment_neither_changes_nor_matters),
        cmocka_unit_test(idle_workers_and_waiters_sleep),
        cmocka_unit_test(memory_does_not_grow_over_a_million_launches),
        cmocka_unit_test(a_fill_colour_is_converted_in_the_default_environment),
        cmocka_unit_test(cancellation_waits_until_a_call_has_returned),
        cmocka_unit_test(an_srgb_image_is_made_in_the_default_environment),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
