// How option strings are split, which are refused, and what each option does.
#include "support/programs.h"

#include "base/numbers.h"

#include <string.h>

TEST(splits_options_as_programs_expect)
{
    static const struct {
        const char *options, *source;
        int value;
    } cases[] = {
        {"\t-D A=1\n\n  -DB=2\r\n", WRITES("A + B"), 3},
        {"-D X", WRITES("X"), 1},
        {"-D S=\"40 + 2\"", WRITES("S"), 42},
        {"-D \"T=unsigned char\"", WRITES("(T)257"), 1},
        {"-D 'T=unsigned char'", WRITES("(T)258"), 2},
        {"-DS=\\\"abc\\\"", WRITES("sizeof S"), 4},
        {"-DS=\"\\\"a b c\\\"\"", WRITES("sizeof S"), 6},
        {"-DC='a' -DD=' ' -DE='\"'", WRITES("C + D + E"), 'a' + ' ' + '"'},
        {"-D STR(x)=#x", WRITES("sizeof STR(four)"), 5},
        {"-D P=f(a,1);g(b);",
         "#define f(v, n) v += n\n#define g(v) v *= 2\n"
         "kernel void k(global int *out) { int a = 1, b = 5; P *out = a + b; }",
         12},
        {"-D$x=2 -DY=$x*$x", WRITES("Y"), 4},
        {"-DA=1 -UA", "#ifndef A\n" WRITES("7") "#endif", 7},
        {"-w -g -O2 -cl-strict-aliasing -Wall", WRITES("5"), 5},
        {"-cl-std = CL1.1", WRITES("__OPENCL_C_VERSION__"), 110},
        {"-cl-std= CL3.0", WRITES("__OPENCL_C_VERSION__"), 300},
        {"-cl-std =CL1.0", WRITES("__OPENCL_C_VERSION__"), 100},
        {" \"\" ", WRITES("__OPENCL_C_VERSION__"), 120},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(programs_evaluate(cases[i].source, cases[i].options), cases[i].value);
}

TEST(refuses_bad_options_by_name)
{
    static const char *const cases[][2] = {
        {"-cl-mad-enable -cl-bogus", "'-cl-bogus'"},
        {"stray", "'stray'"},
        {"-D", "'-D'"},
        {"-w -I ", "'-I'"},
        {"-D -load", "'-load'"},
        {"-DS=\"open", "-DS=\"open"},
        {"-cl-std=CL4.2", "'CL4.2'"},
        {"-cl-std", "'-cl-std'"},
        {"-create-library", "'-create-library'"},
        {"-Xclang -load", "'-Xclang'"},
        {"-fplugin=a.so", "'-fplugin=a.so'"},
        {"-o out", "'-o'"},
        {"-Wp,-MD,out", "'-Wp,-MD,out'"},
        {"-mllvm -stats", "'-mllvm'"},
        {"@file", "'@file'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        programs_expect_refusal(WRITES("1"), cases[i][0], CL_INVALID_BUILD_OPTIONS, cases[i][1]);
}

TEST(builds_again_after_a_bad_option)
{
    cl_program program = programs_create(WRITES("9"), 0);
    assert_cl_error(clCompileProgram(program, 0, NULL, "-bogus", 0, NULL, NULL, NULL, NULL),
                    CL_INVALID_COMPILER_OPTIONS);
    assert_cl_error(clBuildProgram(program, 0, NULL, "-bogus", NULL, NULL),
                    CL_INVALID_BUILD_OPTIONS);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_string_equal(programs_log(program), "");
    assert_int_equal(programs_run(program), 9);
}

TEST(warning_options_take_effect)
{
    const char *source = "#warning careful\n" WRITES("1");
    programs_expect_refusal(source, NULL, CL_SUCCESS, "<source>:1:2: warning: careful");
    programs_expect_refusal(source, "-Werror", CL_BUILD_PROGRAM_FAILURE, "error: careful");
    assert_int_equal(programs_evaluate(source, "-w"), 1);
}

// The buffer holds zero, which the compiler cannot know.
#define ZERO "as_float(*out)"

TEST(math_options_take_effect)
{
    static const struct {
        const char *option, *source;
        int without, with;
        bool when_linking;
    } cases[] = {
        {"-cl-single-precision-constant", WRITES("sizeof 1.0"), 8, 4, false},
        {"-cl-fast-relaxed-math",
         "#ifndef __FAST_RELAXED_MATH__\n#define __FAST_RELAXED_MATH__ 0\n#endif\n" WRITES(
             "__FAST_RELAXED_MATH__"),
         0, 1, false},
        {"-cl-denorms-are-zero", WRITES("as_int((" ZERO " + 0x1p-126f) * 0.5f)"), 1 << 22, 0, true},
        {"-cl-no-signed-zeros", WRITES("as_uint(as_float(*out | 1u << 31) + 0.0f) >> 31"), 0, 1,
         true},
        {"-cl-finite-math-only",
         "kernel void k(global int *out) { float x = as_float(~*out); *out = x != x; }", 1, 0,
         true},
        {"-cl-unsafe-math-optimizations",
         "kernel void k(global int *out) { float x = *out + 1; *out = (x + 1e30f) - 1e30f; }", 0, 1,
         true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(programs_evaluate(cases[i].source, NULL), cases[i].without);
        assert_int_equal(programs_run(fixture_program(cases[i].source, cases[i].option)),
                         cases[i].with);
        if (!cases[i].when_linking)
            continue;
        cl_program object = programs_compile(cases[i].source, NULL);
        assert_int_equal(programs_run(programs_link(&object, 1, cases[i].option, CL_SUCCESS)),
                         cases[i].with);
    }
}

static int run_through_library(const char *library_options)
{
    cl_program object = programs_compile(WRITES("as_int((" ZERO " + 0x1p-126f) * 0.5f)"), NULL);
    cl_program library = programs_link(&object, 1, library_options, CL_SUCCESS);
    return programs_run(programs_link(&library, 1, "-cl-denorms-are-zero", CL_SUCCESS));
}

TEST(link_options_reach_only_libraries_that_ask)
{
    assert_int_equal(run_through_library("-create-library"), 1 << 22);
    assert_int_equal(run_through_library("-create-library -enable-link-options"), 0);

    static const char *const refused[] = {"-enable-link-options", "-DX", "-bogus"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        cl_program object = programs_compile(WRITES("1"), NULL);
        assert_null(programs_link(&object, 1, refused[i], CL_INVALID_LINKER_OPTIONS));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_options_as_programs_expect),
        cmocka_unit_test(refuses_bad_options_by_name),
        cmocka_unit_test(builds_again_after_a_bad_option),
        cmocka_unit_test(warning_options_take_effect),
        cmocka_unit_test(math_options_take_effect),
        cmocka_unit_test(link_options_reach_only_libraries_that_ask),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
