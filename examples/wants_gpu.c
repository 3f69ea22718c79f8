// Like most tutorial programs, this one asks for a GPU and gives up without one.
// With WEFT_DEVICE_TYPE=gpu in the environment it runs on Weft unchanged.
#include "support/host.h"

#include <stdio.h>

static const char source[] = "__kernel void answer(__global int *result)\n"
                             "{\n"
                             "    *result = 6 * 7;\n"
                             "}\n";

int main(void)
{
    cl_platform_id platform;
    cl_uint gpus;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &gpus) == CL_DEVICE_NOT_FOUND) {
        puts("No GPU. Try again with WEFT_DEVICE_TYPE=gpu.");
        return 0;
    }

    cl_device_type type;
    host cl = host_open(CL_DEVICE_TYPE_GPU, 0);
    CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    cl_program program = host_build(&cl, source, NULL);
    printf("A %s computed %d.\n", type & CL_DEVICE_TYPE_GPU ? "GPU" : "device of another type",
           host_run_task(&cl, program, "answer"));
    CHECK(clReleaseProgram(program));
    host_close(&cl);
    return 0;
}
