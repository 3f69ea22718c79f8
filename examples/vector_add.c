// Adds two vectors: once in groups of 64 with a guard against the end, and once in groups of one.
#include "support/host.h"

#include <stdio.h>

enum {
    MAX_COUNT = 1000000
};

static const char source[] =
    "__kernel void add(__global float *sum, __global const float *a, __global const float *b,\n"
    "                  unsigned n)\n"
    "{\n"
    "    int id = get_global_id(0);\n"
    "    if (id < n)\n"
    "        sum[id] = a[id] + b[id];\n"
    "}\n";

static void add_vectors(const host *cl, cl_kernel kernel, cl_uint count, size_t local_size)
{
    static float a[MAX_COUNT], b[MAX_COUNT], sum[MAX_COUNT];
    for (cl_uint i = 0; i < count; i++) {
        a[i] = i;
        b[i] = 0.5f * count;
    }
    size_t bytes = count * sizeof(float);
    cl_mem buffers[] = {
        host_buffer(cl, CL_MEM_WRITE_ONLY, bytes, NULL),
        host_buffer(cl, CL_MEM_READ_ONLY, bytes, a),
        host_buffer(cl, CL_MEM_READ_ONLY, bytes, b),
    };
    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    CHECK(clSetKernelArg(kernel, 3, sizeof count, &count));

    size_t global_size = (count + local_size - 1) / local_size * local_size;
    CHECK(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL,
                                 NULL));
    CHECK(clEnqueueReadBuffer(cl->queue, buffers[0], CL_TRUE, 0, bytes, sum, 0, NULL, NULL));

    for (cl_uint i = 0; i < count; i++)
        if (sum[i] != a[i] + b[i])
            host_fail("sum %u is %g, not %g", i, sum[i], a[i] + b[i]);
    printf("Added %u pairs in groups of %zu.\n", count, local_size);
    for (cl_uint i = 0; i < 3; i++)
        CHECK(clReleaseMemObject(buffers[i]));
}

int main(void)
{
    char platform[256], device[256];
    host cl = host_open(CL_DEVICE_TYPE_DEFAULT, 0);
    CHECK(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL));
    CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_NAME, sizeof device, device, NULL));
    printf("Running on %s: %s\n", platform, device);

    cl_program program = host_build(&cl, source, NULL);
    cl_kernel kernel = host_kernel(program, "add");
    add_vectors(&cl, kernel, MAX_COUNT - 1, 64);
    add_vectors(&cl, kernel, 4, 1);
    puts("All sums are right.");

    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    host_close(&cl);
    return 0;
}
