// The program that the scripts here examine: subject OPTIONS ROUNDS [NAME OF THE KERNEL]
#include "support/fixture.h"

#include <stdlib.h>

static const char source[] =
    "kernel void churn(global uint *out, uint rounds) {\n"
    "    local uint tile[4];\n"
    "    uint value = 100 + get_global_id(0);\n"
    "    tile[get_local_id(0)] = value;\n"
    "    if (rounds != 1) barrier(CLK_LOCAL_MEM_FENCE); // so one round is a race\n"
    "    for (uint i = 0; i < rounds; i++)\n"
    "        value = value * value + tile[i % 4];\n"
    "    out[get_global_id(0)] = value;\n"
    "#ifdef SHIFT\n"
    "    out[get_global_id(0) + SHIFT] = 0;\n"
    "#endif\n"
    "}\n";

int main(int argc, char **argv)
{
    enum {
        ITEMS = 8
    };
    if (argc < 3 || fixture_open(NULL) != 0)
        return EXIT_FAILURE;
    cl_kernel kernel = fixture_kernel(source, argv[1], argc > 3 ? argv[3] : "churn");
    cl_mem buffer = fixture_buffer(ITEMS * sizeof(cl_uint), NULL);
    cl_uint rounds = strtoul(argv[2], NULL, 10);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){4},
                                     0, NULL, NULL));
    assert_cl(clFinish(fixture.queue));
    return EXIT_SUCCESS;
}
