// Source that the specification does not allow, but that other drivers build.
#include "support/programs.h"

#include "base/numbers.h"

#include <string.h>

typedef struct sample {
    const char *source;
    int expected;
} sample;

static void check_samples(const sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(programs_evaluate(samples[i].source, NULL), samples[i].expected);
        assert_int_equal(programs_evaluate(samples[i].source, "-g -cl-opt-disable"),
                         samples[i].expected);
    }
}

TEST(recursion_that_optimises_away)
{
    static const sample samples[] = {
        {"int f(int a, int b) { return b ? f(b, a % b) : a; }\n" WRITES("f(*out + 18, 12)"), 6},
        {"int f(int n) { return n < 2 ? 1 : n * f(n - 1); }\n" WRITES("f(*out + 5)"), 120},
        {"int odd(int n);\nint even(int n) { return n ? odd(n - 1) : 1; }\n"
         "int odd(int n) { return n ? even(n - 1) : 0; }\n" WRITES("odd(*out + 7) + 2"),
         3},
        {"float f(float x, int n) { return n ? x * f(x, n - 1) : 1; }\n"
         "float g(float x, int n) { return f(x, n); }\n" WRITES("g(*out + 3, 4)"),
         81},
        {"int absent(int);\nint f(int x, int m) { return m ? absent(x) : x; }\n" WRITES("f(8, 0)"),
         8},
        {"extern constant int absent;\nint unused(void) { return absent; }\n" WRITES("9"), 9},
    };
    check_samples(samples, COUNT_OF(samples));
}

TEST(recursion_across_objects)
{
    cl_program parts[] = {
        programs_compile("int g(int); int f(int n) { return n ? g(n) : 4; }", NULL),
        programs_compile("int f(int); int g(int n) { return f(n - 1); }\n" WRITES("f(*out + 3)"),
                         NULL)};
    assert_int_equal(programs_run(programs_link(parts, 2, NULL, CL_SUCCESS)), 4);
}

TEST(empty_assembly_and_long_double)
{
#define RUNS(body) "kernel void k(global int *out) { int x = *out + 3; " body " *out = x; }"
    static const sample samples[] = {
        {"__asm__(\"\");\n" RUNS("__asm__ volatile(\"\" ::: \"memory\", \"cc\");"), 3},
        {RUNS("__asm__ volatile(\"# a remark\\n\\tnop\" :: \"r\"(x));"), 3},
        {RUNS("float y = 5; __asm__(\"\" : \"+r\"(x), \"+r\"(y), \"+r\"(out)); x *= y;"), 15},
        {RUNS("int y; __asm__(\"\" : \"=r\"(y), \"+m\"(x) : \"0\"(x + 1)); x *= y;"), 12},
        {RUNS("__asm__(\"\" : \"+rm\"(x));"), 3},
        {RUNS("long double y = x * 1.5L; x = y * 4;"), 18},
    };
    check_samples(samples, COUNT_OF(samples));
}

TEST(legacy_atomics_take_64_bits)
{
    static const sample samples[] = {
        {"kernel void k(global int *out) {\n"
         "    local ulong n;\n"
         "    n = 0xffffffff;\n"
         "    atomic_add(&n, 1); atomic_inc(&n); atomic_cmpxchg(&n, 0x100000001, 7UL << 32);\n"
         "    *out = (n >> 32) + atomic_add(out, 0);\n}",
         7},
        {"long atomic_add(volatile global long *p, long v) { return 5; }\n" WRITES(
             "atomic_add(0, 1)"),
         5},
    };
    check_samples(samples, COUNT_OF(samples));
    assert_int_equal(programs_evaluate(WRITES("atomic_add(out, 4)"), "-Datomic_add(p,v)=(*p+v)"),
                     4);
}

TEST(legacy_atomics_take_64_bits_in_global_memory)
{
    const char *source =
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "global unsigned long n = 5UL << 32;\n"
        "kernel void k(global int *out) {\n"
        "    volatile global unsigned long *p = &n;\n"
        "    *out = atomic_cmpxchg(p, 0, 1) >> 32;\n"
        "    atomic_cmpxchg(p, 5UL << 32, 9UL << 32);\n"
        "    atomic_sub(p, 1UL << 32); atomic_or(p, 3UL << 32); atomic_xor(p, 6UL << 32);\n"
        "    *out = 100 * *out + (atomic_and(p, 12UL << 32) >> 32);\n"
        "    atomic_max(p, 14UL << 32); atomic_min((global long *)p, -2L << 32); atomic_dec(p);\n"
        "    *out = 10 * *out - (atomic_xchg((global long *)p, 0) >> 32);\n}";
    assert_int_equal(programs_evaluate(source, "-cl-std=CL2.0"), 5133);
}

static void check_warns(const char *source, const char *options, const char *words, int expected)
{
    cl_program program = fixture_program(source, options);
    assert_contains(programs_log(program), "<source>: warning: ");
    assert_contains(programs_log(program), words);
    assert_int_equal(programs_run(program), expected);
}

#define NEEDS_3 \
    "void f(int *p) { *p = __OPENCL_C_VERSION__; }\nkernel void k(global int *p) { f(p); }\n"

TEST(source_for_3_0_builds_with_a_warning)
{
    check_warns(NEEDS_3, NULL, "-cl-std=CL3.0", 300);
    check_warns(NEEDS_3, "-Werror", "-cl-std=CL3.0", 300);
    check_warns("#if __OPENCL_C_VERSION__ >= 200\n" WRITES("2") "#endif", NULL, "-cl-std=CL3.0", 2);
    assert_int_equal(programs_evaluate(NEEDS_3, "-w"), 300);
    cl_program object = programs_compile(NEEDS_3, NULL);
    assert_contains(programs_log(object), "-cl-std=CL3.0");
    assert_cl(clReleaseProgram(object));
}

TEST(a_version_that_works_or_was_asked_for_stays)
{
    assert_int_equal(programs_evaluate(WRITES("__OPENCL_C_VERSION__"), NULL), 120);
    programs_expect_refusal(NEEDS_3, "-cl-std=CL1.2", CL_BUILD_PROGRAM_FAILURE, "address space");
    programs_expect_refusal("#if __OPENCL_C_VERSION__ < 200\n#warning old\n#endif\n" WRITES("1"),
                            "-Werror", CL_BUILD_PROGRAM_FAILURE, "error: old");
}

TEST(a_typing_error_is_not_lost_among_those_of_the_version)
{
    cl_program program = programs_create(NEEDS_3 "int g(void) { return slip; }", 0);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_contains(programs_log(program), "<source>:3:22: error: use of undeclared identifier");
    assert_null(strstr(programs_log(program), "address space"));
    assert_cl(clReleaseProgram(program));
}

TEST(habits_from_intels_driver)
{
    check_warns("kernel void k(global int *p) { half h = 2049; *p = h; }", NULL, "cl_khr_fp16",
                2048);
    assert_int_equal(programs_evaluate(WRITES("4"), "-g -s \"my kernel.cl\""), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_that_optimises_away),
        cmocka_unit_test(recursion_across_objects),
        cmocka_unit_test(empty_assembly_and_long_double),
        cmocka_unit_test(legacy_atomics_take_64_bits),
        cmocka_unit_test(legacy_atomics_take_64_bits_in_global_memory),
        cmocka_unit_test(source_for_3_0_builds_with_a_warning),
        cmocka_unit_test(a_version_that_works_or_was_asked_for_stays),
        cmocka_unit_test(a_typing_error_is_not_lost_among_those_of_the_version),
        cmocka_unit_test(habits_from_intels_driver),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
