#include "programs.h"

#include "support/run_once.h"

#include <stdlib.h>
#include <string.h>

cl_program programs_create(const char *source, size_t size)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(fixture.context, 1, &source, &size, &error);
    assert_cl(error);
    return program;
}

cl_program programs_compile(const char *source, const char *options)
{
    cl_program program = programs_create(source, 0);
    assert_cl(clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
    return program;
}

cl_program programs_link(const cl_program *inputs, cl_uint count, const char *options,
                         cl_int expected)
{
    cl_int error;
    cl_program program =
        clLinkProgram(fixture.context, 0, NULL, options, count, inputs, NULL, NULL, &error);
    assert_cl_error(error, expected);
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clReleaseProgram(inputs[i]));
    return program;
}

cl_program programs_load(const void *image, size_t size, cl_int *error)
{
    const unsigned char *bytes = image;
    return clCreateProgramWithBinary(fixture.context, 1, &fixture.device, &size, &bytes, NULL,
                                     error);
}

unsigned char *programs_save(cl_program program, size_t *size)
{
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    unsigned char *image = malloc(*size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof image, &image, NULL));
    return image;
}

const char *programs_log(cl_program program)
{
    static char log[1 << 20];
    assert_cl(clGetProgramBuildInfo(program, fixture.device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
    return log;
}

int programs_run(cl_program program)
{
    int value = run_for_int(program, "k");
    assert_cl(clReleaseProgram(program));
    return value;
}

int programs_evaluate(const char *source, const char *options)
{
    cl_program program = fixture_program(source, options);
    assert_string_equal(programs_log(program), "");
    return programs_run(program);
}

void programs_expect_refusal(const char *source, const char *options, cl_int error,
                             const char *words)
{
    cl_program program = programs_create(source, 0);
    assert_cl_error(clBuildProgram(program, 0, NULL, options, NULL, NULL), error);
    assert_contains(programs_log(program), words);
    assert_cl(clReleaseProgram(program));
}

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("no \"%s\" in: %.2000s", words, text);
}
