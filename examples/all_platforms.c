// Uses every platform at once: each gets a context and a program, and then they take turns at one
// array, each going on from the result of the one before.
#include "support/host.h"

#include <stdio.h>

enum {
    MAX_PLATFORMS = 16,
    COUNT = 4096,
    ROUNDS = 2
};

// The math functions make a driver load its libraries, which may be another driver's too.
static const char source[] = "__kernel void advance(__global int *values)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    float c = cos((float)i), s = sin((float)i);\n"
                             "    values[i] += (int)round(i * (c * c + s * s));\n"
                             "}\n";

typedef struct member {
    char name[256];
    host cl;
    cl_kernel kernel;
} member;

static void take_turn(const member *one, int *values, int turn)
{
    size_t bytes = COUNT * sizeof *values;
    cl_command_queue queue = one->cl.queue;
    cl_mem buffer = host_buffer(&one->cl, CL_MEM_READ_WRITE, bytes, values);
    CHECK(clSetKernelArg(one->kernel, 0, sizeof buffer, &buffer));
    CHECK(
        clEnqueueNDRangeKernel(queue, one->kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    for (int i = 0; i < COUNT; i++)
        if (values[i] != i * (turn + 1))
            host_fail("%s made value %d %d, not %d", one->name, i, values[i], i * (turn + 1));
}

int main(void)
{
    static member members[MAX_PLATFORMS];
    static int values[COUNT];
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint found, devices;
    int count = 0;
    CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &found));
    for (cl_uint i = 0; i < found && i < MAX_PLATFORMS; i++) {
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices) != CL_SUCCESS)
            continue; // such as a GPU's driver on a machine without that GPU
        member *one = &members[count++];
        CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof one->name, one->name, NULL));
        printf("Platform %d: %s\n", count, one->name);
        one->cl = host_open_platform(platforms[i], CL_DEVICE_TYPE_ALL, 0);
    }
    for (int i = 0; i < count; i++) {
        cl_program program = host_build(&members[i].cl, source, NULL);
        members[i].kernel = host_kernel(program, "advance");
        CHECK(clReleaseProgram(program));
    }
    for (int turn = 0; turn < ROUNDS * count; turn++)
        take_turn(&members[turn % count], values, turn);
    for (int i = 0; i < count; i++) {
        CHECK(clReleaseKernel(members[i].kernel));
        host_close(&members[i].cl);
    }
    printf("Platforms that computed the right values: %d\n", count);
    return count == 0;
}
