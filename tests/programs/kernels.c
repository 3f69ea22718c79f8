// Kernel objects: their arguments, queries and error codes.
#include "base/numbers.h"
#include "support/fixture.h"

#include <string.h>

static const char source[] = "typedef float real;"
                             "kernel void store(global int *out, int value) { *out = value; }"
                             "kernel __attribute__((reqd_work_group_size(8, 2, 1))) void mixed("
                             "    global const real *restrict input, local int *shared, uint2 pair,"
                             "    write_only image2d_t image, sampler_t sampler) {"
                             "  volatile local int own[10];"
                             "  own[pair.x] = 1;"
                             "}";

static cl_mem make_image(cl_mem_object_type type, cl_mem_flags flags)
{
    cl_int error;
    cl_image_desc shape = {.image_type = type, .image_width = 2, .image_height = 2};
    cl_mem image = clCreateImage(fixture.context, flags, &(cl_image_format){CL_RGBA, CL_FLOAT},
                                 &shape, NULL, &error);
    assert_cl(error);
    return image;
}

TEST(all_kernels_of_a_program)
{
    cl_program program = fixture_program(source, NULL);
    char text[32];
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    assert_string_equal(text, "store;mixed");
    cl_int error;
    assert_null(clCreateKernel(program, "absent", &error));
    assert_cl_error(error, CL_INVALID_KERNEL_NAME);
    assert_null(clCreateKernel(program, NULL, &error));
    assert_cl_error(error, CL_INVALID_VALUE);

    cl_kernel kernels[2];
    cl_uint count;
    assert_cl_error(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
    assert_cl(clCreateKernelsInProgram(program, 0, NULL, &count));
    assert_int_equal(count, 2);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL)); // neither left one attached
    assert_cl(clCreateKernelsInProgram(program, 2, kernels, NULL));
    assert_cl(clReleaseProgram(program));
    assert_cl(clGetKernelInfo(kernels[1], CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "mixed");
    assert_cl(clReleaseKernel(kernels[0]));
    assert_cl(clReleaseKernel(kernels[1]));
}

static cl_ulong argument_number(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name)
{
    cl_ulong number = 0;
    assert_cl(clGetKernelArgInfo(kernel, index, name, sizeof number, &number, NULL));
    return number;
}

TEST(argument_information)
{
    static const struct {
        const char *name, *type;
        cl_ulong space, access, qualifiers;
    } expected[] = {
        {"input", "real*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_NONE,
         CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
        {"shared", "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_ACCESS_NONE, 0},
        {"pair", "uint2", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ACCESS_NONE, 0},
        {"image", "image2d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY, 0},
    };
    cl_kernel kernel = fixture_kernel(source, "-cl-kernel-arg-info", "mixed");
    for (cl_uint i = 0; i < COUNT_OF(expected); i++) {
        char text[32];
        assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
        assert_string_equal(text, expected[i].name);
        assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
        assert_string_equal(text, expected[i].type);
        assert_int_equal(argument_number(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                         expected[i].space);
        assert_int_equal(argument_number(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER),
                         expected[i].access);
        assert_int_equal(argument_number(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER),
                         expected[i].qualifiers);
    }
    assert_cl_error(clGetKernelArgInfo(kernel, 5, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
                    CL_INVALID_ARG_INDEX);
    assert_cl(clReleaseKernel(kernel));
}

TEST(work_group_information)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "mixed");
    size_t sizes[3];
    assert_cl(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                       sizeof sizes, sizes, NULL));
    assert_memory_equal(sizes, ((size_t[]){8, 2, 1}), sizeof sizes);
    cl_ulong bytes;
    assert_cl(clSetKernelArg(kernel, 1, 100, NULL));
    assert_cl(clGetKernelWorkGroupInfo(kernel, fixture.device, CL_KERNEL_LOCAL_MEM_SIZE,
                                       sizeof bytes, &bytes, NULL));
    assert_int_equal(bytes, 140);
    assert_cl_error(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_GLOBAL_WORK_SIZE, sizeof sizes,
                                             sizes, NULL),
                    CL_INVALID_VALUE);
    assert_cl(clReleaseKernel(kernel));
}

TEST(bad_arguments_get_their_codes)
{
    cl_mem buffer = fixture_buffer(8, NULL);
    cl_mem image = make_image(CL_MEM_OBJECT_IMAGE2D, 0), row = make_image(CL_MEM_OBJECT_IMAGE1D, 0);
    cl_mem read_only = make_image(CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY);
    cl_context other = clCreateContext(NULL, 1, &fixture.device, NULL, NULL, NULL);
    cl_mem foreign = clCreateBuffer(other, 0, 8, NULL, NULL);
    const struct {
        size_t index, size;
        const void *value;
        cl_int error;
    } cases[] = {
        {5, 8, &buffer, CL_INVALID_ARG_INDEX},
        {0, 4, &buffer, CL_INVALID_ARG_SIZE},
        {0, 8, &fixture.queue, CL_INVALID_MEM_OBJECT},
        {0, 8, &image, CL_INVALID_MEM_OBJECT},
        {0, 8, &foreign, CL_INVALID_CONTEXT},
        {1, 0, NULL, CL_SUCCESS},
        {1, 8, &buffer, CL_INVALID_ARG_VALUE},
        {2, 8, NULL, CL_INVALID_ARG_VALUE},
        {3, 8, NULL, CL_INVALID_MEM_OBJECT},
        {3, 8, &buffer, CL_INVALID_MEM_OBJECT},
        {3, 8, &row, CL_INVALID_MEM_OBJECT},
        {3, 8, &read_only, CL_INVALID_ARG_VALUE},
        {3, 8, &image, CL_SUCCESS},
        {4, 8, &buffer, CL_INVALID_SAMPLER},
        {2, 4, &buffer, CL_INVALID_ARG_SIZE},
    };
    cl_kernel kernel = fixture_kernel(source, NULL, "mixed");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_cl_error(clSetKernelArg(kernel, cases[i].index, cases[i].size, cases[i].value),
                        cases[i].error);
    assert_non_null(strstr(fixture_last_error(), "(uint2 pair) takes 8 bytes"));
    assert_cl(clReleaseKernel(kernel));
    const cl_mem objects[] = {buffer, image, row, read_only, foreign};
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        assert_cl(clReleaseMemObject(objects[i]));
    assert_cl(clReleaseContext(other));
}

TEST(launches_and_clones_keep_the_arguments_of_their_time)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "store");
    cl_mem buffers[] = {fixture_buffer(sizeof(cl_int), NULL), fixture_buffer(sizeof(cl_int), NULL)};
    cl_event gate = fixture_user_event();
    fixture_set_buffers(kernel, 1, &buffers[0]);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){1}));
    assert_cl(clEnqueueTask(fixture.queue, kernel, 1, &gate, NULL));

    fixture_set_buffers(kernel, 1, &buffers[1]);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){2}));
    cl_kernel clone = clCloneKernel(kernel, NULL);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){3}));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clEnqueueTask(fixture.queue, clone, 0, NULL, NULL));
    assert_cl(clReleaseKernel(clone));

    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    for (cl_int result, i = 0; i < 2; i++) {
        fixture_read(buffers[i], sizeof result, &result);
        assert_int_equal(result, i + 1);
        assert_cl(clReleaseMemObject(buffers[i]));
    }
    assert_cl(clReleaseEvent(gate));
}

TEST(numbers_and_released_buffers_are_not_followed)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "store");
    cl_mem buffer = fixture_buffer(1 << 22, NULL);
    const uintptr_t mistakes[] = {5, UINTPTR_MAX, (uintptr_t)source, (uintptr_t)buffer + 8};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_cl_error(clSetKernelArg(kernel, 0, sizeof(cl_mem), &mistakes[i]),
                        CL_INVALID_MEM_OBJECT);

    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(int), &(int){1}));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl_error(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clEnqueueTask(fixture.queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    assert_non_null(strstr(fixture_last_error(), "(out) of store was released"));

    // A later buffer gets the same handle, and is still not the argument.
    assert_cl(clReleaseMemObject(fixture_buffer(sizeof(int), NULL)));
    cl_mem later[1000];
    bool reused = false;
    for (size_t i = 0; i < COUNT_OF(later); i++) {
        later[i] = fixture_buffer(sizeof(int), NULL);
        reused |= later[i] == buffer;
    }
    assert_true(reused);
    assert_cl_error(clEnqueueTask(fixture.queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    for (size_t i = 0; i < COUNT_OF(later); i++) {
        fixture_set_buffers(kernel, 1, &later[i]);
        assert_cl(clReleaseMemObject(later[i]));
    }
    assert_cl(clReleaseKernel(kernel));
}

TEST(a_number_given_as_a_handle_is_refused)
{
    cl_kernel kernel =
        fixture_kernel("kernel void k(sampler_t s, queue_t q) {}", "-cl-std=CL3.0", "k");
    const cl_long number = 1000;
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof number, &number), CL_INVALID_SAMPLER);
    assert_cl_error(clSetKernelArg(kernel, 1, sizeof number, &number), CL_INVALID_DEVICE_QUEUE);
    cl_sampler sampler = clCreateSamplerWithProperties(fixture.context, NULL, NULL);
    assert_cl(clSetKernelArg(kernel, 0, sizeof sampler, &sampler));
    assert_cl(clReleaseSampler(sampler));
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof sampler, &sampler), CL_INVALID_SAMPLER);
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_kernels_of_a_program),
        cmocka_unit_test(argument_information),
        cmocka_unit_test(work_group_information),
        cmocka_unit_test(bad_arguments_get_their_codes),
        cmocka_unit_test(launches_and_clones_keep_the_arguments_of_their_time),
        cmocka_unit_test(numbers_and_released_buffers_are_not_followed),
        cmocka_unit_test(a_number_given_as_a_handle_is_refused),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
