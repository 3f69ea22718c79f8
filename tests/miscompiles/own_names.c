// A program's own definitions may have the names of functions that generated code calls.
#include "support/run_once.h"

#include <stdio.h>
#include <stdlib.h>

static void check_copy_beside(const char *definition, const char *use)
{
    enum {
        COUNT = 1000
    };
    static cl_int in[COUNT], out[COUNT + 1];
    for (int i = 0; i < COUNT; i++)
        in[i] = 3 * i;
    char source[512];
    snprintf(source, sizeof source,
             "%s\nkernel void k(global int *out, global int *in, uint n) {\n"
             "    __builtin_memcpy(out + 1, in, n * sizeof *in);\n    out[0] = %s;\n}",
             definition, use);
    run_once(&(single_run){source, 1, 1, out, sizeof out, in, sizeof in, COUNT});
    assert_int_equal(out[0], 7);
    assert_memory_equal(out + 1, in, sizeof in);
}

TEST(a_function_named_memcpy_is_not_the_librarys)
{
    check_copy_beside("__attribute__((noinline)) int memcpy(uint n) { return n % 993; }",
                      "memcpy(n)");
}

TEST(a_variable_named_memcpy_is_not_the_librarys)
{
    check_copy_beside("constant int memcpy[] = {7, 8, 9};", "memcpy[n % 2]");
}

int main(void)
{
    // There nothing is inlined, so every definition has a symbol.
    setenv("WEFT_EXECUTOR", "reference", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_named_memcpy_is_not_the_librarys),
        cmocka_unit_test(a_variable_named_memcpy_is_not_the_librarys),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
