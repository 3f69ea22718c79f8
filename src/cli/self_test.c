#include "cli/self_test.h"

#include "weft/opencl.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>

enum {
    ITEMS = 1 << 16,
    GROUP_ITEMS = 64,
};

// __TIME__ keeps it out of the cache, so that the compiler is tested too.
static const char *source = "kernel void self_test(global int *out)\n"
                            "{\n"
                            "    local int ids[64];\n"
                            "    ids[get_local_id(0)] = get_global_id(0) + !__TIME__[0];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    out[get_global_id(0)] = ids[63 - get_local_id(0)];\n"
                            "}\n";

static void CL_CALLBACK hear_error(const char *message, const void *details, size_t size,
                                   void *report)
{
    (void)details, (void)size;
    if (!((byte_buffer *)report)->size) // later errors only follow from the first
        bytes_printf(report, "%s", message);
}

// A call that fails leaves a null handle, which every later call refuses. The process is about to
// end, so nothing is released.
static cl_int run_kernel(const cl_icd_dispatch *cl, cl_device_id device, int *results,
                         byte_buffer *report)
{
    cl_int error;
    cl_context context = cl->clCreateContext(NULL, 1, &device, hear_error, report, &error);
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, &error);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, &error);
    cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = cl->clCreateKernel(program, "self_test", &error);
    cl_mem buffer = cl->clCreateBuffer(context, 0, ITEMS * sizeof *results, NULL, &error);
    cl->clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    cl_event done = NULL;
    cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP_ITEMS}, 0,
                               NULL, &done);
    return cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, ITEMS * sizeof *results, results, 1,
                                   &done, NULL);
}

bool self_test_run(void *driver, byte_buffer *report)
{
    __typeof__(clGetPlatformIDs) *get_platforms = dlsym(driver, "clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    if (!get_platforms || get_platforms(1, &platform, NULL) != CL_SUCCESS) {
        bytes_printf(report, "the library offers no platform");
        return false;
    }
    const cl_icd_dispatch *cl = *(const cl_icd_dispatch **)platform;
    cl_device_id device = NULL;
    cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);

    static int results[ITEMS];
    cl_int error = run_kernel(cl, device, results, report);
    if (error != CL_SUCCESS) {
        if (!report->size)
            bytes_printf(report, "OpenCL error %d", error);
        return false;
    }
    for (int i = 0; i < ITEMS; i++) {
        if (results[i] != (i ^ (GROUP_ITEMS - 1))) {
            bytes_printf(report, "work-item %d computed %d, which is wrong", i, results[i]);
            return false;
        }
    }
    char name[256] = "";
    cl_uint units = 0;
    cl->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    cl->clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    bytes_printf(report, "a kernel built and ran on %s, compute units: %u", name, units);
    return true;
}
