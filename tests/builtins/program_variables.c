// Program-scope variables: shared by a program's kernels, and by nothing else.
#include "support/fixture.h"

#include <stdlib.h>
#include <string.h>

#define OPTIONS "-cl-std=CL3.0"

static const char source[] =
    "global int counter = 40;\n"
    "global float zeroed[1000];\n"
    "constant char word[] = \"weft\";\n"
    "global struct { char tag; double3 place; global int *target; constant char *letter; } record "
    "=\n"
    "    {'x', {1.5, 2.5, -3.5}, &counter, word + 2};\n"
    "global float *constant last = &zeroed[999];\n"
    "global int *global nowhere = 0;\n"
    "int next_ticket(void) { static global int ticket = 100; return ticket++; }\n"
    "kernel void change(global int *out) { counter++; *last += 2; *out = next_ticket(); }\n"
    "kernel void report(global int *out) {\n"
    "    out[0] = *record.target;\n"
    "    out[1] = zeroed[999];\n"
    "    out[2] = next_ticket();\n"
    "    out[3] = record.tag == 'x' && record.place.z == -3.5 && *record.letter == 'f' &&\n"
    "             record.letter == &word[2] && record.target == &counter && !nowhere;\n"
    "}\n";

static void run(cl_program program, const char *name, cl_int results[4])
{
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    assert_cl(error);
    cl_mem buffer = fixture_buffer(4 * sizeof *results, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1, 1);
    fixture_read(buffer, 4 * sizeof *results, results);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

// Changes the variables `changes` times, and expects that nothing else has.
static void check_fresh(cl_program program, int changes)
{
    cl_int results[4];
    for (int i = 0; i < changes; i++)
        run(program, "change", results);
    run(program, "report", results);
    assert_memory_equal(results, ((cl_int[]){40 + changes, 2 * changes, 100 + changes, 1}),
                        sizeof results);
}

TEST(each_build_has_its_own_variables)
{
    cl_program first = fixture_program(source, OPTIONS), second = fixture_program(source, OPTIONS);
    check_fresh(first, 3);
    check_fresh(second, 1);
    assert_cl(clBuildProgram(first, 0, NULL, OPTIONS, NULL, NULL));
    check_fresh(first, 0);
    assert_cl(clReleaseProgram(first));
    assert_cl(clReleaseProgram(second));
}

TEST(a_binary_holds_the_initial_values)
{
    cl_program original = fixture_program(source, OPTIONS);
    check_fresh(original, 1);
    size_t size;
    assert_cl(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    assert_cl(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    assert_cl(clReleaseProgram(original));

    cl_int error;
    cl_program loaded = clCreateProgramWithBinary(fixture.context, 1, &fixture.device, &size,
                                                  (const unsigned char **)&binary, NULL, &error);
    assert_cl(error);
    assert_cl(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    check_fresh(loaded, 2);
    assert_cl(clGetProgramBuildInfo(loaded, fixture.device,
                                    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size,
                                    NULL));
    assert_in_range(size, 4000, 4400);
    assert_cl(clReleaseProgram(loaded));
    free(binary);
}

TEST(a_variable_over_the_limit_fails_the_build)
{
    const char *text = "global char huge[1L << 32]; kernel void test(void) { huge[0] = 1; }";
    cl_program program = clCreateProgramWithSource(fixture.context, 1, &text, NULL, NULL);
    assert_cl_error(clBuildProgram(program, 0, NULL, OPTIONS, NULL, NULL),
                    CL_BUILD_PROGRAM_FAILURE);
    char log[256];
    assert_cl(clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
    assert_non_null(strstr(log, "'huge' is larger than the limit"));
    assert_cl(clReleaseProgram(program));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_build_has_its_own_variables),
        cmocka_unit_test(a_binary_holds_the_initial_values),
        cmocka_unit_test(a_variable_over_the_limit_fails_the_build),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
