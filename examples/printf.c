// Prints from a kernel: to standard output, and then to a callback through cl_arm_printf.
#include "support/host.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

static const char source[] =
    "#define QUOTE(word) #word\n"
    "#define STRING(word) QUOTE(word)\n"
    "__kernel void greet(void)\n"
    "{\n"
    "    int id = get_global_id(0);\n"
    "    printf(\"item %d: %.2v2hlf %s\\n\", id, (float2)(0.5f, 1.0f) * id, STRING(DESTINATION));\n"
    "}\n";

static char collected[1024];

static void CL_CALLBACK collect(const char *text, size_t length, size_t complete, void *data)
{
    (void)complete;
    (void)data;
    size_t used = strlen(collected);
    snprintf(collected + used, sizeof collected - used, "%.*s", (int)length, text);
}

static void greet(const host *cl, const char *options)
{
    cl_program program = host_build(cl, source, options);
    cl_kernel kernel = host_kernel(program, "greet");
    CHECK(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &(size_t){4}, NULL, 0, NULL, NULL));
    CHECK(clFinish(cl->queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

int main(void)
{
    host cl = host_open(CL_DEVICE_TYPE_DEFAULT, 0);
    greet(&cl, "-DDESTINATION=stdout");
    host_close(&cl);

    cl_int status;
    const cl_context_properties properties[] = {
        CL_PRINTF_CALLBACK_ARM,
        (cl_context_properties)collect,
        CL_PRINTF_BUFFERSIZE_ARM,
        1 << 20,
        0,
    };
    cl.context = clCreateContext(properties, 1, &cl.device, NULL, NULL, &status);
    host_check(status, "clCreateContext");
    cl.queue = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, &status);
    host_check(status, "clCreateCommandQueueWithProperties");
    greet(&cl, "-DDESTINATION=callback");
    host_close(&cl);

    printf("The callback received:\n%s", collected);
    return strstr(collected, "item 2: 1.00,2.00 callback\n") == NULL;
}
