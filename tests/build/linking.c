// Separate compilation: embedded headers, objects, libraries and what a link must refuse.
#include "support/programs.h"

#include "base/numbers.h"

TEST(finds_embedded_headers)
{
    const char *names[] = {"mydir/inc.h", "mydir/near.h", "top.h", "top.h", "./dotted.h"};
    const char *texts[] = {"#include \"near.h\"\n#include \"../top.h\"", "#define NEAR 1",
                           "#pragma once\nconstant int top = 20;", "#error the first one counts",
                           "#define DOTTED 300"};
    cl_program headers[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        headers[i] = programs_create(texts[i], 0);
    cl_program object = programs_create("#include <mydir/inc.h>\n#include \"top.h\"\n"
                                        "#include \"dotted.h\"\n" WRITES("NEAR + top + DOTTED"),
                                        0);
    assert_cl(clCompileProgram(object, 0, NULL, NULL, COUNT_OF(names), headers, names, NULL, NULL));
    assert_int_equal(programs_run(programs_link(&object, 1, NULL, CL_SUCCESS)), 321);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_cl(clReleaseProgram(headers[i]));
}

#define SHARED "inline int shared(void) { return 100; }\n"

TEST(links_objects_and_libraries)
{
    cl_program parts[] = {
        programs_compile(SHARED "static int own(void) { return 1; }\n"
                                "int f(void) { return own() + shared(); }",
                         "-g"),
        programs_compile("constant int v = 20;", "-cl-std=CL3.0"),
    };
    cl_program inputs[] = {
        programs_compile(
            SHARED "int f(void);\nextern constant int v;\n"
                   "static int own(void) { return 3; }\n" WRITES("f() + v + own() + shared()"),
            NULL),
        programs_link(parts, COUNT_OF(parts), "-create-library", CL_SUCCESS),
    };
    cl_program program = programs_link(inputs, COUNT_OF(inputs), NULL, CL_SUCCESS);
    assert_string_equal(programs_log(program), "");
    assert_int_equal(programs_run(program), 224);
}

TEST(explains_a_failed_link)
{
    static const char *const cases[][2] = {
        {"int g(void) { return 1; }", "the function 'f' is declared but never defined"},
        {"float f(float x) { return x; }", "the call of 'f' does not match its definition"},
        {"int f(void) { return 1; }\n" WRITES("2"), "multiply defined"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_program inputs[] = {programs_compile("int f(void);\n" WRITES("f()"), NULL),
                               programs_compile(cases[i][0], NULL)};
        cl_program program = programs_link(inputs, 2, NULL, CL_LINK_PROGRAM_FAILURE);
        assert_contains(programs_log(program), cases[i][1]);
        assert_cl(clReleaseProgram(program));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_embedded_headers),
        cmocka_unit_test(links_objects_and_libraries),
        cmocka_unit_test(explains_a_failed_link),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
