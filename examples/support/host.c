#include "support/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void host_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void host_check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        host_fail("%s: OpenCL error %d", what, status);
}

host host_open(cl_device_type type, cl_command_queue_properties properties)
{
    cl_platform_id first;
    if (clGetPlatformIDs(1, &first, NULL) != CL_SUCCESS)
        host_fail("There is no OpenCL platform. 'weft doctor' says why.");
    return host_open_platform(first, type, properties);
}

host host_open_platform(cl_platform_id platform, cl_device_type type,
                        cl_command_queue_properties properties)
{
    host cl = {.platform = platform};
    cl_int status;
    CHECK(clGetDeviceIDs(cl.platform, type, 1, &cl.device, NULL));
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
    host_check(status, "clCreateContext");
    cl.queue = clCreateCommandQueue(cl.context, cl.device, properties, &status);
    host_check(status, "clCreateCommandQueue");
    return cl;
}

void host_close(const host *cl)
{
    CHECK(clReleaseCommandQueue(cl->queue));
    CHECK(clReleaseContext(cl->context));
}

cl_program host_source(const host *cl, const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
    host_check(status, "clCreateProgramWithSource");
    return program;
}

void host_check_build(const host *cl, cl_program program, cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    size_t size;
    CHECK(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = malloc(size);
    CHECK(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    host_fail("the build failed with OpenCL error %d:\n%s", status, log);
}

cl_program host_build(const host *cl, const char *source, const char *options)
{
    cl_program program = host_source(cl, source);
    host_check_build(cl, program, clBuildProgram(program, 1, &cl->device, options, NULL, NULL));
    return program;
}

cl_kernel host_kernel(cl_program program, const char *name)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    host_check(status, "clCreateKernel");
    return kernel;
}

cl_mem host_buffer(const host *cl, cl_mem_flags flags, size_t size, const void *data)
{
    cl_int status;
    if (data)
        flags |= CL_MEM_COPY_HOST_PTR;
    cl_mem buffer = clCreateBuffer(cl->context, flags, size, (void *)data, &status);
    host_check(status, "clCreateBuffer");
    return buffer;
}

int host_run_task(const host *cl, cl_program program, const char *name)
{
    int result;
    cl_kernel kernel = host_kernel(program, name);
    cl_mem buffer = host_buffer(cl, CL_MEM_WRITE_ONLY, sizeof result, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL));
    CHECK(
        clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    return result;
}

char *host_read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        host_fail("%s: %m", path);
    long length = ftell(file);
    char *bytes = length < 0 ? NULL : calloc(length + 1, 1);
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, length, file) != (size_t)length)
        host_fail("%s cannot be read", path);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}
