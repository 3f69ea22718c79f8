// The constructors of a C++ program's objects run as a launch does, under the checker too.
#include "support/capture.h"
#include "support/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_bool has_constructors(const char *source)
{
    cl_bool present;
    cl_program program = fixture_program(source, "-cl-std=CLC++");
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, sizeof present,
                               &present, NULL));
    assert_cl(clReleaseProgram(program));
    return present;
}

static const char overrun[] =
    "volatile int last = 4;\n"
    "int fill() { int table[4] = {}; table[last] = 1; return table[last - 1]; }\n"
    "int filled = fill();\n"
    "kernel void k() { filled++; }";

TEST(a_program_says_whether_it_has_constructors)
{
    assert_true(has_constructors(overrun));
    assert_false(has_constructors("int plain = 4; kernel void k() { plain++; }"));
}

TEST(a_bad_access_in_a_constructor_is_reported_and_fails_the_launch)
{
    cl_kernel kernel = fixture_kernel(overrun, "-cl-std=CLC++", "k");
    cl_event event;
    capture_begin(STDERR_FILENO);
    cl_int error = clEnqueueTask(fixture.queue, kernel, 0, NULL, &event);
    clFinish(fixture.queue);
    const char *report = capture_end();
    assert_cl(error);
    assert_non_null(strstr(report, "out-of-bounds access"));
    assert_int_equal(fixture_status(event), CL_OUT_OF_RESOURCES);
    assert_cl(clReleaseEvent(event));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_CHECK", "1", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_says_whether_it_has_constructors),
        cmocka_unit_test(a_bad_access_in_a_constructor_is_reported_and_fails_the_launch),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
