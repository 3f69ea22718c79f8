// The driver from its first call to the end of the process. Each test has a fresh process.
#include "support/child.h"
#include "support/commands.h"
#include "support/errors.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREADS = 8,
    BYTES = 4 << 20
};

static const char increment_source[] =
    "kernel void increment(global int *values) { values[get_global_id(0)]++; }";

// Large enough to need the workers.
static void use_queue(cl_context context, cl_command_queue queue)
{
    int last = 0;
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_event filled;
    assert_cl(
        clEnqueueFillBuffer(queue, buffer, &(int){5}, sizeof last, 0, BYTES, 0, NULL, &filled));
    assert_int_equal(poll_event(filled), CL_COMPLETE);
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, BYTES - sizeof last, sizeof last, &last,
                                  NO_EVENTS));
    assert_int_equal(last, 5);
    finish_event(filled);
    assert_cl(clReleaseMemObject(buffer));
}

static void *use_new_context(void *barrier)
{
    if (barrier)
        pthread_barrier_wait(barrier);
    cl_device_id device;
    assert_cl(clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    use_queue(context, queue);
    assert_cl(clReleaseContext(context));
    assert_cl(clReleaseCommandQueue(queue));
    return NULL;
}

static void *open_driver(void)
{
    void *library = dlopen(TEST_BUILD_DIR "/libweft.so", RTLD_NOW);
    assert_non_null(library);
    // Not through the loader, which would make the first calls itself.
    __typeof__(&clIcdGetPlatformIDsKHR) list = dlsym(library, "clIcdGetPlatformIDsKHR");
    assert_cl(list(1, &fixture.platform, NULL));
    return library;
}

static void start_on_many_threads(void)
{
    assert_cl(clGetPlatformIDs(1, &fixture.platform, NULL));
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, use_new_context, &start);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

TEST(the_first_calls_may_come_from_many_threads)
{
    child_run(start_on_many_threads);
}

static char destroyed[8];
static atomic_int destroyed_count, context_gone;

static void CL_CALLBACK note_buffer(cl_mem buffer, void *name)
{
    (void)buffer;
    destroyed[destroyed_count++] = *(char *)name;
}

static void CL_CALLBACK note_context(cl_context context, void *name)
{
    (void)context;
    note_buffer(NULL, name);
    context_gone = 1;
}

static void release_everything_early(void)
{
    fixture_open(NULL);
    int value = 0;
    cl_mem buffer = fixture_buffer(sizeof value, &(int){41});
    cl_kernel kernel = fixture_kernel(increment_source, NULL, "increment");
    cl_event gate = fixture_user_event();
    assert_cl(clSetMemObjectDestructorCallback(buffer, note_buffer, "a"));
    assert_cl(clSetMemObjectDestructorCallback(buffer, note_buffer, "b"));
    assert_cl(clSetContextDestructorCallback(fixture.context, note_context, "c"));
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clEnqueueTask(fixture.queue, kernel, 1, &gate, NULL));
    assert_cl(
        clEnqueueReadBuffer(fixture.queue, buffer, CL_FALSE, 0, sizeof value, &value, NO_EVENTS));

    assert_cl(clReleaseContext(fixture.context));
    assert_cl(clReleaseCommandQueue(fixture.queue));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_int_equal(destroyed_count, 0);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clReleaseEvent(gate));
    await_flag(&context_gone);
    assert_string_equal(destroyed, "bac");
    assert_int_equal(value, 42);
}

TEST(objects_may_be_released_in_any_order_while_in_use)
{
    child_run(release_everything_early);
}

static cl_mem busy_buffer;

static void keep_workers_busy(void)
{
    busy_buffer = fixture_buffer(BYTES, NULL);
    for (int i = 0; i < 200; i++)
        assert_cl(
            clEnqueueFillBuffer(fixture.queue, busy_buffer, &i, sizeof i, 0, BYTES, NO_EVENTS));
}

static void work_and_release(void)
{
    use_queue(fixture.context, fixture.queue);
    assert_cl(clReleaseMemObject(busy_buffer));
    fixture_close(NULL);
}

static void exit_with_a_handler(void)
{
    // Registered first, so that it runs after any of the driver's own.
    atexit(work_and_release);
    fixture_open(NULL);
    keep_workers_busy();
}

static void exit_at_once(void)
{
    fixture_open(NULL);
    keep_workers_busy();
}

static void close_the_library(void)
{
    void *library = open_driver();
    // The loader would hold the library open, so these calls go straight to the dispatch table.
    const cl_icd_dispatch *driver = *(cl_icd_dispatch **)fixture.platform;
    assert_cl(
        driver->clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_CPU, 1, &fixture.device, NULL));
    fixture.context = driver->clCreateContext(NULL, 1, &fixture.device, NULL, NULL, NULL);
    fixture.queue = driver->clCreateCommandQueue(fixture.context, fixture.device, 0, NULL);
    keep_workers_busy();
    atomic_int done = 0;
    assert_cl(clReleaseEvent(enqueue_call(fixture.queue, count_up, &done, NULL)));
    assert_int_equal(dlclose(library), 0);
    await_flag(&done);
}

TEST(exit_and_dlclose_with_work_in_flight_are_clean)
{
    child_run(exit_with_a_handler);
    child_run(exit_at_once);
    child_run(close_the_library);
}

// As a loader that knows cl_khr_icd 2.0 would.
static void load_by_name(void)
{
    void *library = dlopen(TEST_BUILD_DIR "/libweft.so", RTLD_NOW);
    void *(*find)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    void *(*find_any)(cl_platform_id, const char *) = find("clIcdGetFunctionAddressForPlatformKHR");
    cl_int (*set_data)(cl_platform_id, void *) = find("clIcdSetPlatformDispatchDataKHR");
    open_driver();
    const cl_icd_dispatch *driver = *(cl_icd_dispatch **)fixture.platform;
    assert_int_equal(driver->clGetPlatformIDs, CL_ICD2_TAG_KHR);
    assert_int_equal(driver->clUnloadCompiler, CL_ICD2_TAG_KHR);
    assert_ptr_equal(find_any(fixture.platform, "clFinish"), driver->clFinish);
    assert_null(find_any(fixture.platform, "clCreateFromGLBuffer"));

    assert_cl(set_data(fixture.platform, library));
    fixture.context = driver->clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    cl_event event = driver->clCreateUserEvent(fixture.context, NULL);
    assert_ptr_equal(((void **)event)[1], library);
    assert_cl(driver->clReleaseEvent(event));
}

TEST(newer_loaders_find_their_data_in_every_object)
{
    child_run(load_by_name);
}

static cl_command_queue busy_queue;
static cl_event unfinished;

static void carry_on_after_fork(void)
{
    use_queue(fixture.context, fixture.queue);
    use_new_context(NULL);
    cl_event follower = enqueue_marker(fixture.queue, unfinished);
    assert_true(fixture_status(unfinished) < 0);
    assert_true(fixture_status(follower) < 0);
    EXPECT_ERRORS(
        ROW(clWaitForEvents(1, &unfinished), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        ROW(clFinish(busy_queue), CL_OUT_OF_RESOURCES),
        ROW(clEnqueueBarrier(busy_queue), CL_OUT_OF_RESOURCES));
    // A leak checker would wait for the threads that did not survive the fork.
    _exit(EXIT_SUCCESS);
}

static void fork_with_work_in_flight(void)
{
    fixture_open(NULL);
    use_queue(fixture.context, fixture.queue);
    atomic_int go = 0;
    busy_queue = fixture_queue(0);
    unfinished = enqueue_call(busy_queue, await_flag, &go, NULL);
    while (fixture_status(unfinished) != CL_RUNNING)
        usleep(100);
    child_run(carry_on_after_fork);
    go = 1;
    finish_event(unfinished);
}

TEST(a_forked_child_works_or_gets_errors)
{
    fixture_skip_under_qemu(QEMU_CANNOT_FORK);
#ifdef __SANITIZE_THREAD__
    skip(); // it cannot follow threads that start after a fork with threads
#endif
    child_run(fork_with_work_in_flight);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_calls_may_come_from_many_threads),
        cmocka_unit_test(objects_may_be_released_in_any_order_while_in_use),
        cmocka_unit_test(exit_and_dlclose_with_work_in_flight_are_clean),
        cmocka_unit_test(newer_loaders_find_their_data_in_every_object),
        cmocka_unit_test(a_forked_child_works_or_gets_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
