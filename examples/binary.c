// "binary save FILE" builds a program and saves its binary. "binary run FILE" loads and runs it.
#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] = "__kernel void cube(__global int *values)\n"
                             "{\n"
                             "    int value = values[get_global_id(0)];\n"
                             "    values[get_global_id(0)] = value * value * value;\n"
                             "}\n";

static void save(const host *cl, const char *path)
{
    size_t size;
    cl_program program = host_build(cl, source, NULL);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));

    FILE *file = fopen(path, "wb");
    if (!file || fwrite(binary, 1, size, file) != size || fclose(file) != 0)
        host_fail("%s: %m", path);
    printf("Saved %zu bytes in %s.\n", size, path);
    free(binary);
    CHECK(clReleaseProgram(program));
}

static void run(const host *cl, const char *path)
{
    size_t size;
    cl_int status;
    char *binary = host_read_file(path, &size);
    cl_program program = clCreateProgramWithBinary(cl->context, 1, &cl->device, &size,
                                                   (const unsigned char **)&binary, NULL, &status);
    host_check(status, "clCreateProgramWithBinary");
    free(binary);
    host_check_build(cl, program, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

    int values[] = {1, 2, 3, 4};
    cl_kernel kernel = host_kernel(program, "cube");
    cl_mem buffer = host_buffer(cl, CL_MEM_READ_WRITE, sizeof values, values);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &(size_t){4}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("Cubes: %d %d %d %d\n", values[0], values[1], values[2], values[3]);

    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

int main(int argc, char **argv)
{
    if (argc != 3 || (strcmp(argv[1], "save") != 0 && strcmp(argv[1], "run") != 0))
        host_fail("usage: binary save|run FILE");
    host cl = host_open(CL_DEVICE_TYPE_DEFAULT, 0);
    if (strcmp(argv[1], "save") == 0)
        save(&cl, argv[2]);
    else
        run(&cl, argv[2]);
    host_close(&cl);
    return 0;
}
