#include "support/fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct fixture fixture;

#define SANITIZER_HOOK __attribute__((visibility("default")))
SANITIZER_HOOK const char *__asan_default_options(void);
SANITIZER_HOOK const char *__tsan_default_options(void);
SANITIZER_HOOK const char *__tsan_default_suppressions(void);

// GCC's leak checker guesses where a loaded library's thread-local storage lies, and may crash.
const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}

// By default it forbids threads in a forked child, and sleeps for a second at each exit.
const char *__tsan_default_options(void)
{
    return "die_after_fork=0:atexit_sleep_ms=0";
}

// It cannot see how glibc knows that a detached thread has ended, before it frees its storage.
const char *__tsan_default_suppressions(void)
{
    return "race:_dl_deallocate_tls\n";
}

static pthread_mutex_t error_lock = PTHREAD_MUTEX_INITIALIZER;
static char last_error[1024];

static void CL_CALLBACK keep_error(const char *message, const void *info, size_t bytes, void *data)
{
    (void)info, (void)bytes, (void)data;
    pthread_mutex_lock(&error_lock);
    snprintf(last_error, sizeof last_error, "%s", message);
    pthread_mutex_unlock(&error_lock);
}

const char *fixture_last_error(void)
{
    static _Thread_local char copy[sizeof last_error];
    pthread_mutex_lock(&error_lock);
    snprintf(copy, sizeof copy, "%s", last_error);
    pthread_mutex_unlock(&error_lock);
    return copy;
}

void fixture_expect(cl_int result, cl_int expected, const char *text, const char *file, int line)
{
    if (result == expected)
        return;
    print_error("%s gave %d, not %d\nlast reported: %s\n", text, result, expected,
                fixture_last_error());
    _fail(file, line);
}

int fixture_open(void **state)
{
    (void)state;
    cl_int error;
    assert_cl(clGetPlatformIDs(1, &fixture.platform, NULL));
    assert_cl(clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_DEFAULT, 1, &fixture.device, NULL));
    fixture.context = clCreateContext(NULL, 1, &fixture.device, keep_error, NULL, &error);
    assert_cl(error);
    fixture.queue = fixture_queue(0);
    return 0;
}

int fixture_close(void **state)
{
    (void)state;
    assert_cl(clReleaseCommandQueue(fixture.queue));
    assert_cl(clReleaseContext(fixture.context));
    return 0;
}

cl_command_queue fixture_queue(cl_command_queue_properties flags)
{
    cl_int error;
    cl_command_queue queue = clCreateCommandQueue(fixture.context, fixture.device, flags, &error);
    assert_cl(error);
    return queue;
}

cl_event fixture_user_event(void)
{
    cl_int error;
    cl_event event = clCreateUserEvent(fixture.context, &error);
    assert_cl(error);
    return event;
}

cl_int fixture_status(cl_event event)
{
    cl_int status;
    assert_cl(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

cl_mem fixture_buffer(size_t bytes, const void *contents)
{
    cl_int error;
    cl_mem_flags flags = contents ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem buffer = clCreateBuffer(fixture.context, flags, bytes, (void *)contents, &error);
    assert_cl(error);
    return buffer;
}

void fixture_read(cl_mem buffer, size_t bytes, void *contents)
{
    assert_cl(
        clEnqueueReadBuffer(fixture.queue, buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL));
}

static void print_build_log(cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fprintf(stderr, "%s\n", log);
    free(log);
}

cl_program fixture_program(const char *source, const char *options)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(fixture.context, 1, &source, NULL, &error);
    assert_cl(error);
    error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (error != CL_SUCCESS)
        print_build_log(program);
    assert_cl(error);
    return program;
}

cl_kernel fixture_kernel(const char *source, const char *options, const char *name)
{
    cl_int error;
    cl_program program = fixture_program(source, options);
    cl_kernel kernel = clCreateKernel(program, name, &error);
    assert_cl(error);
    assert_cl(clReleaseProgram(program));
    return kernel;
}

void fixture_set_buffers(cl_kernel kernel, cl_uint count, const cl_mem *buffers)
{
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
}

void fixture_run(cl_kernel kernel, size_t global_size, size_t local_size)
{
    cl_event done;
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &global_size,
                                     local_size ? &local_size : NULL, 0, NULL, &done));
    assert_cl(clWaitForEvents(1, &done));
    assert_cl(clReleaseEvent(done));
}

void fixture_skip_under_qemu(const char *reason)
{
    if (!getenv("QEMU_CPU"))
        return;
    print_message("Skipped: %s\n", reason);
    skip();
}
