// Code for a debugger keeps every branch of the built-in library, also those for other CPUs.
#include "support/run_once.h"

#include <stdio.h>

static void check_type(const char *type, const char *tolerance)
{
    char source[1024];
    snprintf(
        source, sizeof source,
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "#define NEAR(value, wanted) all(fabs(value - (T)(wanted)) < (T)(%s))\n"
        "typedef %s T;\n"
        "kernel void k(global int *out) {\n"
        "    T x = (T)(*out + 2);\n"
        "    *out = NEAR(exp(x), 7.389056) + NEAR(log(x), 0.693147) + NEAR(pow(x, x), 4) +\n"
        "           NEAR(cbrt(x), 1.259921) + NEAR(tanh(x), 0.964028) + NEAR(ldexp(x, 1), 4) +\n"
        "           NEAR(rsqrt(x), 0.707107) + NEAR(sin(x), 0.909297);\n}",
        tolerance, type);
    cl_program program = fixture_program(source, "-g -cl-opt-disable");
    assert_int_equal(run_for_int(program, "k"), 8);
    assert_cl(clReleaseProgram(program));
}

TEST(math_runs_in_every_precision)
{
    check_type("half2", "0.02");
    check_type("float3", "1e-5");
    check_type("double16", "1e-5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(math_runs_in_every_precision)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
