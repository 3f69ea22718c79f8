// A whole tiny OpenCL program, for timing from start to exit. It prints its peak memory in KiB.
#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 1024
};

static const char source[] = "kernel void square(global int *out)\n"
                             "{\n"
                             "    int i = get_global_id(0);\n"
                             "    out[i] = i * i;\n"
                             "}\n";

// getrusage would not do: its figure includes the process that started this one.
static void print_peak_memory(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        host_fail("/proc/self/status: %m");
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            printf("%ld\n", strtol(line + strlen(label), NULL, 10));
    fclose(status);
}

int main(void)
{
    int squares[COUNT];
    host cl = host_open(CL_DEVICE_TYPE_ALL, 0);
    cl_kernel kernel = host_kernel(host_build(&cl, source, ""), "square");
    cl_mem out = host_buffer(&cl, CL_MEM_WRITE_ONLY, sizeof squares, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL));
    for (int i = 0; i < COUNT; i++)
        if (squares[i] != i * i)
            host_fail("wrong result at %d", i);
    print_peak_memory();
    return 0;
}
