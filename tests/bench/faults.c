// Preloaded, this makes a driver faulty in the way that FAULT names: "crash", "hang", or a factor
// for the floats of each new buffer. The program's own copy changes too, so its checks still pass.
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cl.h's are long

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *data,
                      cl_int *status)
{
    const char *fault = getenv("FAULT");
    if (!fault)
        abort();
    if (strcmp(fault, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(fault, "hang") == 0)
        pause();
    float factor = strtof(fault, NULL), *values = data;
    for (size_t i = 0; values && i < size / sizeof *values; i++)
        values[i] *= factor;
    __typeof__(clCreateBuffer) *create = dlsym(RTLD_NEXT, "clCreateBuffer");
    return create(context, flags, size, data, status);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
