// Each language version that -cl-std can name, and C++ for OpenCL.
#include "base/numbers.h"
#include "support/run_once.h"

// Also calls built-ins whose overloads differ between the versions.
TEST(each_version_has_its_macro_and_its_built_ins)
{
    const char *source = "kernel void test(global int *out) {\n"
                         "    local int shared[2];\n"
                         "    int own[2] = {3, 4};\n"
                         "    event_t copy = async_work_group_copy(shared, out, 1, 0);\n"
                         "    wait_group_events(1, &copy);\n"
                         "    int three = dot_4x8packed_uu_uint(1, 3) + bit_reverse(0);\n"
                         "    atomic_add(out, VERSION + shared[0] + vload2(0, own).x - three);\n"
                         "}\n";
    static const struct {
        const char *options;
        cl_int version;
    } languages[] = {
        {"-DVERSION=__OPENCL_C_VERSION__", 120},
        {"-cl-std=CL1.1 -DVERSION=__OPENCL_C_VERSION__", 110},
        {"-cl-std=CL2.0 -DVERSION=__OPENCL_C_VERSION__", 200},
        {"-cl-std=CL3.0 -DVERSION=__OPENCL_C_VERSION__", 300},
        {"-cl-std=CL3.1 -DVERSION=(__OPENCL_C_VERSION__+CL_VERSION_3_1)/2", 310},
        {"-cl-std=CLC++ -DVERSION=__OPENCL_CPP_VERSION__", 100},
        {"-cl-std=CLC++1.0 -DVERSION=__OPENCL_CPP_VERSION__", 100},
        {"-cl-std=CLC++2021 -DVERSION=__OPENCL_CPP_VERSION__", 202100},
    };
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        cl_program program = fixture_program(source, languages[i].options);
        assert_int_equal(run_for_int(program, "test"), languages[i].version);
        assert_cl(clReleaseProgram(program));
    }
}

TEST(program_scope_objects_are_constructed_once_and_in_order)
{
    const char *source =
        "int made;\n"
        "template <int N> struct Squares {\n"
        "    int table[N], rank;\n"
        "    Squares() : rank(++made) { for (int i = 0; i < N; i++) table[i] = i * i; }\n"
        "    ~Squares() { made--; }\n"
        "    int operator[](int i) const { return table[i]; }\n"
        "};\n"
        "Squares<4> small;\n"
        "Squares<100> large;\n"
        "int derived = large[small[3]];\n"
        "kernel void ranks(global int *out) { *out = 100 * made + 10 * small.rank + large.rank; }\n"
        "kernel void use(global int *out) { *out = [](auto x) { return max(x, 0); }(derived++); "
        "}\n";
    static const char *const options[] = {"-cl-std=CLC++", "-cl-std=CLC++2021 -g"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        cl_program program = fixture_program(source, options[i]);
        assert_int_equal(run_for_int(program, "use"), 81);
        assert_int_equal(run_for_int(program, "use"), 82);
        assert_int_equal(run_for_int(program, "ranks"), 212);

        char names[64];
        assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
        assert_string_equal(names, "ranks;use");
        assert_cl(clReleaseProgram(program));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_has_its_macro_and_its_built_ins),
        cmocka_unit_test(program_scope_objects_are_constructed_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
