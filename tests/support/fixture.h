// What most tests need: cmocka, a context with a queue, and short ways to make things in it.
// Every helper fails the running test if OpenCL reports an error.
//
//     int main(void)
//     {
//         const struct CMUnitTest tests[] = {cmocka_unit_test(adds_vectors)};
//         return cmocka_run_group_tests(tests, fixture_open, fixture_close);
//     }
#pragma once

#include "weft/opencl.h"

// cmocka.h needs these first.
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_cl(call) assert_cl_error(call, CL_SUCCESS)
#define assert_cl_error(call, expected) fixture_expect(call, expected, #call, __FILE__, __LINE__)

// An extension's function, which the loader does not export.
#define EXTENSION(name) \
    ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(fixture.platform, #name))

extern struct fixture {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; // in order
} fixture;

int fixture_open(void **state);
int fixture_close(void **state);

// The latest message that the context's callback received, or an empty string.
const char *fixture_last_error(void);

cl_command_queue fixture_queue(cl_command_queue_properties flags);
cl_event fixture_user_event(void);
cl_int fixture_status(cl_event event);

// A buffer with a copy of `contents`, or of zeros if that is NULL.
cl_mem fixture_buffer(size_t bytes, const void *contents);
void fixture_read(cl_mem buffer, size_t bytes, void *contents);

// Prints the build log if the build fails. `options` may be NULL.
cl_program fixture_program(const char *source, const char *options);
// Releasing the kernel frees its program too.
cl_kernel fixture_kernel(const char *source, const char *options, const char *name);
// Sets the kernel's first `count` arguments.
void fixture_set_buffers(cl_kernel kernel, cl_uint count, const cl_mem *buffers);
// Runs a one-dimensional NDRange to its end. A local size of zero leaves it to the driver.
void fixture_run(cl_kernel kernel, size_t global_size, size_t local_size);

// Skips the running test if it is one of tests/emulation.cmake, and says why.
void fixture_skip_under_qemu(const char *reason);
#define QEMU_CANNOT_FORK "qemu 7.2 aborts when the child of a process with threads starts one"

void fixture_expect(cl_int result, cl_int expected, const char *text, const char *file, int line);
