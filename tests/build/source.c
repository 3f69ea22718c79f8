// Source text as programs really pass it, and the errors that a build must report.
#include "support/programs.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"

TEST(builds_text_however_it_was_saved)
{
#define COUNTED(text) {text, sizeof(text) - 1}
    static const struct {
        const char *text;
        size_t size;
    } sources[] = {
        COUNTED(BOM WRITES("3")),
        COUNTED(BOM "#define A 1\n" BOM "#define B 2\n" WRITES("A + B")),
        COUNTED("#define A 1 + \\\r\n 2\r\n// note\r\n" WRITES("A")),
        COUNTED("#define A 3\r// note\r" WRITES("A")),
        COUNTED("// caf\xe9\n/* \xfc\xdf */" WRITES("3")),
        COUNTED("// \xe5\x86\x85\xe6\xa0\xb8\n/* \xc4\xda\xba\xcb */" WRITES("3")),
        COUNTED(WRITES("3") "\0"),
        COUNTED("#define A 3\n\0" WRITES("A") "\0\0\0"),
        COUNTED(WRITES("3") "\x1a"),
        COUNTED(WRITES("3") "// no last newline"),
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        cl_program program = programs_create(sources[i].text, sources[i].size);
        assert_cl(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
        assert_string_equal(programs_log(program), "");
        assert_int_equal(programs_run(program), 3);
    }
}

TEST(accepts_what_older_compilers_did)
{
    assert_int_equal(programs_evaluate("inline int f(void) { return 4; }\n"
                                       "extern inline int g(void) { return 2; }\n"
                                       "inline __attribute__((noinline)) int h(void) { return 1; }"
                                       "\n" WRITES("f() + g() + h()"),
                                       NULL),
                     7);
    const char *loose = "int f(global float *p) { return as_int(*p) + 1; }\n" WRITES("f(out)");
    programs_expect_refusal(loose, NULL, CL_SUCCESS, "warning: incompatible pointer types");
    assert_int_equal(programs_run(fixture_program(loose, NULL)), 1);
}

TEST(own_overloads_leave_the_built_in_ones)
{
    assert_int_equal(
        programs_evaluate("#define OVERLOAD __attribute__((overloadable))\n"
                          "typedef struct { int a, b; } pair;\n"
                          "OVERLOAD int max(pair p) { return max(p.a, p.b); }\n"
                          "OVERLOAD char min(char a, char b) { return 100; }\n"
                          "int shadow(int min) { return min; }\n" WRITES(
                              "max((pair){1, 2}) + min(3000, 4000) + min((char)1, (char)2)"),
                          NULL),
        3102);
}

TEST(reports_errors_with_their_place)
{
    static const char *const cases[][2] = {
        {"\n  nonsense;", "<source>:2:3: error: "},
        {"\xff\xfek", "UTF-16 (LE) byte order mark"},
        {"#include \"absent.h\"", "<source>:1:10: fatal error: 'absent.h' file not found"},
        {"int f(void);\n" WRITES("f()"), "<source>:2:41: error: the function 'f' is declared but"},
        {"__attribute__((overloadable)) int f(int);\n" WRITES("f(1)"), "the function 'f' is"},
        {"extern constant int v;\n" WRITES("v"), "the variable 'v' is declared but never defined"},
        {"int f(int n);\nint g(int n) { return f(n); }\n"
         "int f(int n) { return n > 1 ? g(n - 1) + g(n - 2) : 1; }\n" WRITES("f(*out)"),
         "<source>:2:23: error: the call of 'f' is recursive"},
        {"kernel void k(global int *out) { k(out); }", "the call of 'k' is recursive"},
        {"kernel void k(void) { __asm__(\"nop; int3\"); }", "inline assembly is not supported"},
        {"kernel void k(void) { __asm__ goto(\"nop\" :::: end); end:; }", "inline assembly is not"},
        {"__asm__(\".text\");\n" WRITES("1"), "inline assembly is not supported"},
        {"void __weft_barrier(void) {}",
         "<source>:1:1: error: the name '__weft_barrier' is reserved"},
        {"void __weft_trap(int);\n" WRITES("(__weft_trap(1), 1)"), "'__weft_trap' is reserved"},
        {WRITES("(__bf16)*out"), "the type '__bf16' is not supported"},
        {WRITES("*(private int *)__builtin_alloca(*out)"), "__builtin_alloca is not supported"},
        {WRITES("(long)__builtin_return_address(9)"), "(llvm.returnaddress) is not supported"},
        {WRITES("__builtin_readcyclecounter() != 0"), "with types that do not suit it"},
        {WRITES("(__builtin_abort(), 1)"), "the function 'abort' is declared but never defined"},
        {"typedef struct { char c[1 << 21]; } big;\nkernel void k(big b) {}",
         "more than the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        programs_expect_refusal(cases[i][0], NULL, CL_BUILD_PROGRAM_FAILURE, cases[i][1]);
}

TEST(dead_ends_spare_the_host)
{
#define APART "__attribute__((noinline)) "
    static const struct {
        const char *source;
        int expected;
    } cases[] = {
        {APART "int f(int x) { if (x) return 9; __builtin_unreachable(); }\n" WRITES("f(*out) + 2"),
         2},
        {APART "__attribute__((noreturn)) void f(global int *p) { *p = 5; }\n"
               "kernel void k(global int *out) { f(out); }",
         5},
        {"__attribute__((section(\".init_array\"))) constant long v[] = {6, 7};\n" WRITES(
             "v[*out]"),
         6},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(programs_evaluate(cases[i].source, "-w"), cases[i].expected);
        assert_int_equal(programs_evaluate(cases[i].source, "-w -g -cl-opt-disable"),
                         cases[i].expected);
    }
}

TEST(harmless_clang_builtins_run)
{
    assert_int_equal(
        programs_evaluate("kernel void k(global int *out) {\n"
                          "  int x = *out + 4, product, exponent;\n"
                          "  __builtin_assume(x > 0);\n"
                          "  __builtin_frexpf(x, &exponent);\n"
                          "  *out = __builtin_mul_overflow(x, x, &product) + product + exponent +\n"
                          "         __builtin_powf(x, 0.5f * x) + __builtin_clz(x);\n"
                          "}",
                          NULL),
        16 + 3 + 16 + 29);
}

TEST(macros_follow_the_device)
{
    char extensions[4096], source[16384] = "";
    assert_cl(
        clGetDeviceInfo(fixture.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    static const char *const names[] = {"cl_khr_fp64", "cl_khr_fp16", "cl_khr_subgroup_ballot",
                                        "cl_khr_gl_msaa_sharing", "cl_amd_media_ops"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t used = strlen(source);
        snprintf(source + used, sizeof source - used, "#if%sdef %s\n#error %s\n#endif\n",
                 strstr(extensions, names[i]) ? "n" : "", names[i], names[i]);
    }
    strncat(source, WRITES("sizeof __FILE__"), sizeof source - strlen(source) - 1);
    assert_int_equal(programs_evaluate(source, NULL), sizeof "<source>");
    assert_int_equal(programs_evaluate(source, "-cl-std=CL3.0"), sizeof "<source>");
}

// As target extension types, these would abort code generation.
TEST(opaque_types_reach_machine_code)
{
    assert_int_equal(
        programs_evaluate("__attribute__((noinline)) int f(sampler_t s, event_t e) { return 6; }\n"
                          "constant sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;\n"
                          "kernel void k(global int *out) { event_t e = 0; *out = f(s, e); }",
                          "-cl-opt-disable"),
        6);
}

// The type is reserved, but kernels ported from CUDA use it. Clang gives it 128 bits.
TEST(long_long_divides_and_converts)
{
    assert_int_equal(
        programs_evaluate("kernel void k(global int *out) {\n"
                          "  volatile long long a = 47; volatile unsigned long long b = 10;\n"
                          "  volatile float f = 100; volatile double d = 1000;\n"
                          "  a = a / (long long)b + a % b + (long long)f + (long long)d;\n"
                          "  b += (unsigned long long)f + (unsigned long long)d;\n"
                          "  *out = (float)a + (double)a + (float)b + (double)b;\n"
                          "}",
                          NULL),
        2 * 1111 + 2 * 1110);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builds_text_however_it_was_saved),
        cmocka_unit_test(accepts_what_older_compilers_did),
        cmocka_unit_test(own_overloads_leave_the_built_in_ones),
        cmocka_unit_test(reports_errors_with_their_place),
        cmocka_unit_test(dead_ends_spare_the_host),
        cmocka_unit_test(harmless_clang_builtins_run),
        cmocka_unit_test(macros_follow_the_device),
        cmocka_unit_test(opaque_types_reach_machine_code),
        cmocka_unit_test(long_long_divides_and_converts),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
