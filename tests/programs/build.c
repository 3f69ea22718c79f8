// Program objects: their states, queries and error codes.
#include "support/errors.h"
#include "support/run_once.h"

#include <stdlib.h>
#include <string.h>

static const char store_value[] = "kernel void k(global int *out) { *out = VALUE; }";

static cl_program from_source(const char *source)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(fixture.context, 1, &source, NULL, &error);
    assert_cl(error);
    return program;
}

static cl_int build(cl_program program, const char *options)
{
    return clBuildProgram(program, 0, NULL, options, NULL, NULL);
}

static cl_program compiled(const char *source)
{
    cl_program program = from_source(source);
    assert_cl(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_int build_number(cl_program program, cl_program_build_info name)
{
    cl_int number;
    assert_cl(clGetProgramBuildInfo(program, fixture.device, name, sizeof number, &number, NULL));
    return number;
}

static const char *build_text(cl_program program, cl_program_build_info name)
{
    static char text[4096];
    assert_cl(clGetProgramBuildInfo(program, fixture.device, name, sizeof text, text, NULL));
    return text;
}

// What the program's kernel `k` stores.
static cl_int result_of(cl_program program)
{
    return run_for_int(program, "k");
}

// Releases the program, and returns one made from its binary.
static cl_program through_binary(cl_program program)
{
    size_t size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    assert_cl(clReleaseProgram(program));
    cl_int status, error;
    program = clCreateProgramWithBinary(fixture.context, 1, &fixture.device, &size,
                                        (const unsigned char **)&binary, &status, &error);
    assert_cl(error);
    assert_cl(status);
    free(binary);
    return program;
}

TEST(strings_are_joined_without_counted_terminators)
{
    const char *strings[] = {"kernel void k(global int *out)", "{ *out = 3; }ignored", ""};
    const size_t lengths[] = {strlen(strings[0]) + 1, 13, 0};
    cl_program program = clCreateProgramWithSource(fixture.context, 3, strings, lengths, NULL);
    char source[64];
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL));
    assert_string_equal(source, "kernel void k(global int *out){ *out = 3; }");
    assert_cl(clReleaseProgram(program));
}

static void CL_CALLBACK note_status(cl_program program, void *status)
{
    *(cl_int *)status = build_number(program, CL_PROGRAM_BUILD_STATUS);
}

TEST(a_program_can_be_built_again_after_any_outcome)
{
    cl_program program = from_source(store_value);
    cl_int status = build_number(program, CL_PROGRAM_BUILD_STATUS), error;
    assert_int_equal(status, CL_BUILD_NONE);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, note_status, &status),
                    CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(status, CL_BUILD_ERROR);
    assert_non_null(strstr(build_text(program, CL_PROGRAM_BUILD_LOG), "VALUE"));
    assert_null(clCreateKernel(program, "k", &error));
    assert_cl_error(error, CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl_error(build(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);

    assert_cl(clBuildProgram(program, 1, &fixture.device, "-D VALUE=1", note_status, &status));
    assert_int_equal(status, CL_BUILD_SUCCESS);
    assert_string_equal(build_text(program, CL_PROGRAM_BUILD_LOG), "");
    assert_string_equal(build_text(program, CL_PROGRAM_BUILD_OPTIONS), "-D VALUE=1");
    assert_int_equal(result_of(program), 1);
    assert_cl(build(program, "-D VALUE=2"));
    assert_int_equal(result_of(program), 2);
    assert_cl(clReleaseProgram(program));
}

TEST(a_waiting_launch_outlives_its_kernel_and_a_rebuild)
{
    cl_program program = fixture_program(store_value, "-D VALUE=1");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = fixture_buffer(sizeof(cl_int), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    cl_event gate = fixture_user_event();
    assert_cl(clEnqueueTask(fixture.queue, kernel, 1, &gate, NULL));

    assert_cl_error(build(program, "-D VALUE=2"), CL_INVALID_OPERATION);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(build(program, "-D VALUE=2"));
    assert_cl(clReleaseProgram(program));

    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    cl_int result;
    fixture_read(buffer, sizeof result, &result);
    assert_int_equal(result, 1);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(objects_libraries_and_executables_survive_as_binaries)
{
    cl_program helper = through_binary(compiled("int value(void) { return 9; }"));
    assert_int_equal(build_number(helper, CL_PROGRAM_BINARY_TYPE),
                     CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_program parts[] = {
        compiled("int value(void); kernel void k(global int *out) { *out = value(); }"),
        through_binary(clLinkProgram(fixture.context, 0, NULL, "-create-library", 1, &helper, NULL,
                                     NULL, NULL)),
    };
    assert_int_equal(build_number(parts[1], CL_PROGRAM_BINARY_TYPE),
                     CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program whole = clLinkProgram(fixture.context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    assert_int_equal(result_of(whole), 9);
    assert_cl_error(build(whole, NULL), CL_INVALID_OPERATION);

    whole = through_binary(whole);
    assert_cl_error(build(whole, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    assert_cl(build(whole, NULL));
    assert_int_equal(result_of(whole), 9);
    assert_cl(clReleaseProgram(whole));
    assert_cl(clReleaseProgram(helper));
    assert_cl(clReleaseProgram(parts[0]));
    assert_cl(clReleaseProgram(parts[1]));
}

TEST(a_failed_link_gives_a_program_with_a_log)
{
    cl_program part = compiled("int absent(void); kernel void k(global int *p) { *p = absent(); }");
    cl_int error;
    cl_program failed = clLinkProgram(fixture.context, 0, NULL, NULL, 1, &part, NULL, NULL, &error);
    assert_cl_error(error, CL_LINK_PROGRAM_FAILURE);
    assert_non_null(strstr(build_text(failed, CL_PROGRAM_BUILD_LOG), "absent"));

    assert_null(clLinkProgram(fixture.context, 0, NULL, "-D X", 1, &part, NULL, NULL, &error));
    assert_cl_error(error, CL_INVALID_LINKER_OPTIONS);
    const cl_program mixed[] = {part, failed};
    assert_null(clLinkProgram(fixture.context, 0, NULL, NULL, 2, mixed, NULL, NULL, &error));
    assert_cl_error(error, CL_INVALID_OPERATION);
    assert_cl(clReleaseProgram(failed));
    assert_cl(clReleaseProgram(part));
}

TEST(bad_arguments_get_their_codes)
{
    cl_context context = fixture.context;
    const cl_device_id *device = &fixture.device, not_a_device = (cl_device_id)context;
    const char *null = NULL, *text = "text";
    const unsigned char **junk = (const unsigned char **)&text;
    const size_t four = 4, zero = 0;
    cl_int status;
    EXPECT_ERRORS(
        MADE(clCreateProgramWithSource(context, 0, &text, NULL, ERRCODE), CL_INVALID_VALUE),
        MADE(clCreateProgramWithSource(context, 1, &null, NULL, ERRCODE), CL_INVALID_VALUE),
        MADE(clCreateProgramWithSource((cl_context)fixture.queue, 1, &text, NULL, ERRCODE),
             CL_INVALID_CONTEXT),
        MADE(clCreateProgramWithBinary(context, 1, device, &four, junk, &status, ERRCODE),
             CL_INVALID_BINARY));
    assert_cl_error(status, CL_INVALID_BINARY);
    EXPECT_ERRORS(
        MADE(clCreateProgramWithBinary(context, 1, device, &zero, junk, NULL, ERRCODE),
             CL_INVALID_VALUE),
        MADE(clCreateProgramWithBinary(context, 0, NULL, &four, junk, NULL, ERRCODE),
             CL_INVALID_VALUE),
        MADE(clCreateProgramWithBinary(context, 1, &not_a_device, &four, junk, NULL, ERRCODE),
             CL_INVALID_DEVICE),
        MADE(clCreateProgramWithBuiltInKernels(context, 1, device, "k", ERRCODE), CL_INVALID_VALUE),
        MADE(clLinkProgram(context, 0, NULL, NULL, 0, NULL, NULL, NULL, ERRCODE),
             CL_INVALID_VALUE));

    cl_program program = from_source("");
    assert_cl_error(clBuildProgram(program, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_error(clBuildProgram(program, 0, device, NULL, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, &status), CL_INVALID_VALUE);
    assert_cl_error(clBuildProgram(program, 1, &not_a_device, NULL, NULL, NULL), CL_INVALID_DEVICE);
    assert_cl_error(clCompileProgram(program, 0, NULL, NULL, 1, &program, NULL, NULL, NULL),
                    CL_INVALID_VALUE);
    assert_cl_error(clCompileProgram(program, 0, NULL, "-bad", 0, NULL, NULL, NULL, NULL),
                    CL_INVALID_COMPILER_OPTIONS);
    assert_cl_error(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, NULL),
                    CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl_error(clGetProgramInfo(program, CL_PROGRAM_DEVICES, 1, &status, NULL),
                    CL_INVALID_VALUE);
    assert_cl_error(clGetProgramBuildInfo(program, NULL, CL_PROGRAM_BUILD_LOG, 0, NULL, NULL),
                    CL_INVALID_DEVICE);
    assert_cl(clReleaseProgram(program));
}

TEST(each_device_has_its_own_build)
{
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id devices[2] = {NULL, fixture.device};
    if (clCreateSubDevices(fixture.device, one_unit, 1, &devices[0], NULL) != CL_SUCCESS)
        skip(); // a machine of one CPU has no second device
    struct fixture usual = fixture;
    fixture.context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    cl_command_queue queues[2];
    for (int i = 0; i < 2; i++)
        queues[i] = clCreateCommandQueue(fixture.context, devices[i], 0, NULL);
    cl_program program = from_source("kernel void k(global TYPE *out) { *out = VALUE; }");

    assert_cl(clBuildProgram(program, 1, &devices[0], "-D TYPE=int -D VALUE=1", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_cl_error(clEnqueueTask(queues[1], kernel, 0, NULL, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl(clReleaseKernel(kernel));

    assert_cl(build(program, "-D TYPE=int -D VALUE=2"));
    assert_cl(clBuildProgram(program, 1, &devices[0], "-D TYPE=char -D VALUE=1", NULL, NULL));
    EXPECT_ERRORS(MADE(clCreateKernel(program, "k", ERRCODE), CL_INVALID_KERNEL_DEFINITION));
    assert_cl(clBuildProgram(program, 1, &devices[0], "-D TYPE=int -D VALUE=1", NULL, NULL));
    for (int i = 0; i < 2; i++) {
        fixture.queue = queues[i];
        assert_int_equal(result_of(program), i + 1);
        assert_cl(clReleaseCommandQueue(queues[i]));
    }
    assert_cl(clReleaseProgram(program));
    assert_cl(clReleaseContext(fixture.context));
    assert_cl(clReleaseDevice(devices[0]));
    fixture = usual;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_joined_without_counted_terminators),
        cmocka_unit_test(a_program_can_be_built_again_after_any_outcome),
        cmocka_unit_test(a_waiting_launch_outlives_its_kernel_and_a_rebuild),
        cmocka_unit_test(objects_libraries_and_executables_survive_as_binaries),
        cmocka_unit_test(a_failed_link_gives_a_program_with_a_log),
        cmocka_unit_test(bad_arguments_get_their_codes),
        cmocka_unit_test(each_device_has_its_own_build),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
