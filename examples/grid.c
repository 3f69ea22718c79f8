// Fills a 4 by 4 grid in groups of 2 by 2. The context comes from a device type, and the result is
// mapped from a buffer that the driver allocated in host memory.
#include "support/host.h"

#include <stdio.h>

enum {
    SIDE = 4
};

static const char source[] =
    "__kernel void number(__global int *grid)\n"
    "{\n"
    "    int x = get_group_id(0) * get_local_size(0) + get_local_id(0);\n"
    "    int y = get_group_id(1) * get_local_size(1) + get_local_id(1);\n"
    "    grid[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 10 * y + x;\n"
    "}\n";

static host open_by_type(void)
{
    host cl;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &cl.platform, NULL));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl.platform,
                                          0};
    cl.context = clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, NULL, NULL, &status);
    host_check(status, "clCreateContextFromType");
    CHECK(clGetContextInfo(cl.context, CL_CONTEXT_DEVICES, sizeof cl.device, &cl.device, NULL));
    cl.queue = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, &status);
    host_check(status, "clCreateCommandQueueWithProperties");
    return cl;
}

int main(void)
{
    const size_t global_size[] = {SIDE, SIDE}, local_size[] = {2, 2};
    const size_t bytes = sizeof(int[SIDE][SIDE]);
    host cl = open_by_type();
    cl_program program = host_build(&cl, source, NULL);
    cl_kernel kernel = host_kernel(program, "number");
    cl_mem buffer = host_buffer(&cl, CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(
        clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, global_size, local_size, 0, NULL, NULL));

    cl_int status;
    int *grid = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL,
                                   &status);
    host_check(status, "clEnqueueMapBuffer");
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            if (grid[y * SIDE + x] != 10 * y + x)
                host_fail("cell %d, %d is %d", x, y, grid[y * SIDE + x]);
            printf("%02d%c", grid[y * SIDE + x], x + 1 < SIDE ? ' ' : '\n');
        }
    }
    CHECK(clEnqueueUnmapMemObject(cl.queue, buffer, grid, 0, NULL, NULL));

    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    host_close(&cl);
    return 0;
}
