// Version 2 of cl_khr_icd. The test stands in for a loader, since the system's may be older.
#include "support/capture.h"
#include "support/fixture.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct icd_object {
    const cl_icd_dispatch *dispatch;
    void *dispatch_data;
} icd_object;

static cl_platform_id platform;
static __typeof__(clIcdGetFunctionAddressForPlatformKHR) *find;
static __typeof__(clIcdSetPlatformDispatchDataKHR) *set_data;
static int loaders_data;

#define CALL(name) ((__typeof__(name) *)find(platform, #name))

static int load(void **state)
{
    (void)state;
    setenv("WEFT_LOG", "error", 1);
    void *driver = dlopen(TEST_BUILD_DIR "/libweft.so", RTLD_NOW | RTLD_LOCAL);
    assert_non_null(driver);
    void *(*look_up)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
    __typeof__(clIcdGetPlatformIDsKHR) *list = look_up("clIcdGetPlatformIDsKHR");
    find = look_up("clIcdGetFunctionAddressForPlatformKHR");
    set_data = look_up("clIcdSetPlatformDispatchDataKHR");
    assert_cl_error(list(0, &platform, NULL), CL_INVALID_VALUE);
    assert_cl_error(list(1, NULL, NULL), CL_INVALID_VALUE);
    assert_cl(list(1, &platform, NULL));
    return set_data(platform, &loaders_data);
}

TEST(both_slots_hold_the_tag)
{
    const cl_icd_dispatch *table = ((icd_object *)platform)->dispatch;
    assert_int_equal(table->clGetPlatformIDs, CL_ICD2_TAG_KHR);
    assert_int_equal(table->clUnloadCompiler, CL_ICD2_TAG_KHR);
}

TEST(functions_are_found_by_name)
{
    assert_ptr_equal(CALL(clFinish), ((icd_object *)platform)->dispatch->clFinish);
    assert_non_null(CALL(clGetKernelSuggestedLocalWorkSize));
    assert_non_null(CALL(clMemFreeINTEL));
    assert_null(find(platform, "clCreateFromGLBuffer"));
    assert_null(find(platform, NULL));
    assert_null(find(NULL, "clFinish"));
}

TEST(every_object_has_the_dispatch_data)
{
    const char *source = "kernel void k() {}";
    cl_device_id device;
    assert_cl(CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    assert_cl_error(set_data((cl_platform_id)device, NULL), CL_INVALID_PLATFORM);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue =
        CALL(clCreateCommandQueueWithPropertiesKHR)(context, device, NULL, NULL);
    cl_mem buffer = CALL(clCreateBuffer)(context, 0, 1, NULL, NULL);
    cl_sampler sampler = CALL(clCreateSamplerWithProperties)(context, NULL, NULL);
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    assert_cl(CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = CALL(clCreateKernel)(program, "k", NULL);
    cl_event event;
    assert_cl(CALL(clEnqueueMarker)(queue, &event));

    void *objects[] = {platform, device, context, queue, buffer, sampler, program, kernel, event};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
        assert_ptr_equal(((icd_object *)objects[i])->dispatch_data, &loaders_data);
    assert_cl(CALL(clReleaseEvent)(event) | CALL(clReleaseKernel)(kernel) |
              CALL(clReleaseProgram)(program) | CALL(clReleaseSampler)(sampler) |
              CALL(clReleaseMemObject)(buffer) | CALL(clReleaseCommandQueue)(queue) |
              CALL(clReleaseContext)(context));
}

TEST(a_reopened_loader_replaces_the_data_of_the_device)
{
    static int newer_data;
    cl_device_id device;
    assert_cl(CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    assert_cl(set_data(platform, &newer_data));
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    assert_ptr_equal(((icd_object *)device)->dispatch_data, &newer_data);
    assert_ptr_equal(((icd_object *)context)->dispatch_data, &newer_data);
    assert_cl(CALL(clReleaseContext)(context));
    assert_cl(set_data(platform, &loaders_data));
}

TEST(the_log_names_calls_that_have_no_context)
{
    const cl_icd_dispatch *table = ((icd_object *)platform)->dispatch;
    capture_begin(STDERR_FILENO);
    cl_int error = table->clGetGLObjectInfo(NULL, NULL, NULL);
    table->clReleaseKernel(NULL);
    assert_string_equal(
        capture_end(),
        "weft: error: clGetGLObjectInfo: the device does not have this extension "
        "(CL_INVALID_OPERATION)\n"
        "weft: error: clReleaseKernel: kernel is NULL, not a kernel (CL_INVALID_KERNEL)\n");
    assert_cl_error(error, CL_INVALID_OPERATION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_slots_hold_the_tag),
        cmocka_unit_test(functions_are_found_by_name),
        cmocka_unit_test(every_object_has_the_dispatch_data),
        cmocka_unit_test(a_reopened_loader_replaces_the_data_of_the_device),
        cmocka_unit_test(the_log_names_calls_that_have_no_context),
    };
    return cmocka_run_group_tests(tests, load, NULL);
}
