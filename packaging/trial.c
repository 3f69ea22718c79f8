// Runs a kernel that needs all that a package brings: huge angles and gamma functions call SLEEF.
#include "support/host.h"

#include <stdio.h>

static const char source[] =
    "kernel void k(global int *result)\n"
    "{\n"
    "    double one = get_global_size(0);\n"
    "    *result = rint(tgamma(5 * one) * 1000) + rint(sin(1e22 * one) * 1000);\n"
    "}\n";

int main(void)
{
    host cl = host_open(CL_DEVICE_TYPE_CPU, 0);
    cl_program program = host_build(&cl, source, NULL);
    int result = host_run_task(&cl, program, "k");
    if (result != 24000 - 852)
        host_fail("the kernel computed %d", result);
    puts("The kernel's result is right.");
    CHECK(clReleaseProgram(program));
    host_close(&cl);
    return 0;
}
