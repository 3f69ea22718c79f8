// Generic pointers: where they came from, and built-ins through them.
#include "support/fixture.h"

enum {
    ITEMS = 96,
    GROUP = 24,
    SPACES = 5
};

// Each item takes a different space from its neighbours, and passes the pointer through memory.
static const char source[] =
    "global float program_variable[96 * 4];\n"
    "__attribute__((noinline)) int space_of(float *p) {\n"
    "    return (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p) +\n"
    "           8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);\n"
    "}\n"
    "kernel void test(global int *out, global float *buffer, local float *argument) {\n"
    "    local float variable[24 * 4];\n"
    "    float own[4];\n"
    "    size_t i = get_global_id(0), place = get_local_id(0);\n"
    "    float *pointers[] = {buffer + 4 * i, program_variable + 4 * i, variable + 4 * place,\n"
    "                         argument + 4 * place, own};\n"
    "    float *p = pointers[i % 5];\n"
    "    vstore3((float3)(i, 1, 2), 0, p);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    fract(7.5f, p + 3);\n"
    "    out[2 * i] = space_of(p + 3);\n"
    "    out[2 * i + 1] = dot(vload4(0, p), (float4)(1));\n"
    "}\n";

TEST(generic_pointers_know_their_space)
{
    enum {
        GLOBAL = 1,
        LOCAL = 2 + 8,
        PRIVATE = 4
    };
    static const cl_int spaces[SPACES] = {GLOBAL, GLOBAL, LOCAL, LOCAL, PRIVATE};
    cl_int results[ITEMS][2];
    cl_mem buffers[] = {fixture_buffer(sizeof results, NULL),
                        fixture_buffer(ITEMS * sizeof(cl_float4), NULL)};
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", "test");
    fixture_set_buffers(kernel, 2, buffers);
    assert_cl(clSetKernelArg(kernel, 2, GROUP * sizeof(cl_float4), NULL));
    fixture_run(kernel, ITEMS, GROUP);
    fixture_read(buffers[0], sizeof results, results);
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(results[i][0], spaces[i % SPACES]);
        assert_int_equal(results[i][1], i + 10);
    }
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(generic_pointers_know_their_space)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
