// Items may write different components of one vector, though Clang stores all of it each time.
#include "support/run_once.h"

#include <stdio.h>
#include <string.h>

enum {
    ITEMS = 256,
    GROUP = 64,
};

// The body makes `out[j]` equal to j + 1, for `count` values of j.
static void check_counts_up(const char *body, int count)
{
    cl_int out[2 * ITEMS];
    char source[512];
    snprintf(source, sizeof source,
             "kernel void k(global int *out, uint n) {\n"
             "    int i = get_global_id(0), l = get_local_id(0);\n    %s\n}",
             body);
    run_once(&(single_run){source, ITEMS, GROUP, out, .out_bytes = sizeof out});
    for (int j = 0; j < 2 * ITEMS; j++)
        assert_int_equal(out[j], j < count ? j + 1 : 0);
}

TEST(by_subscript)
{
    check_counts_up("((global int4 *)out)[i / 4][i % 4] = i + 1;", ITEMS);
}

TEST(by_name_in_local_memory)
{
    check_counts_up("local int2 v[32]; if (l % 2) v[l / 2].y = i + 1; else v[l / 2].x = i + 1;"
                    "barrier(CLK_LOCAL_MEM_FENCE); out[i] = v[l / 2][l % 2];",
                    ITEMS);
}

TEST(several_at_once)
{
    check_counts_up("global int4 *v = (global int4 *)out + i / 2;"
                    "if (i % 2) v->wy = 2 * i + (int2)(2, 0); else v->xz = 2 * i + (int2)(1, 3);",
                    2 * ITEMS);
}

TEST(by_a_bool)
{
    check_counts_up("((global int2 *)out)[i / 2][(bool)(i % 2)] = i + 1;", ITEMS);
}

// Each statement must do to a variable in `space` what it does to a private one.
static void check_in_place(const char *space, int size, const char *statements)
{
    bool is_global = strcmp(space, "global") == 0;
    char declaration[64], source[1024];
    snprintf(declaration, sizeof declaration, "%s int%d shared, row[3];", space, size);
    snprintf(source, sizeof source,
             "#define CHANGE(v) v = own_start; %s\n%s\n"
             "kernel void k(global int *out) {\n%s\n"
             "    int%d own_start, own;\n"
             "    for (int i = 0; i < %d; i++) own_start[i] = *out + 3 * i + 1;\n"
             "    CHANGE(own) CHANGE(shared) CHANGE(row[2])\n"
             "    *out = all(shared == own) + all(row[2] == own) + any(own != own_start);\n}",
             statements, is_global ? declaration : "", is_global ? "" : declaration, size, size);
    cl_program program = fixture_program(source, "-cl-std=CL2.0");
    assert_int_equal(run_for_int(program, "k"), 3);
    assert_cl(clReleaseProgram(program));
}

TEST(swizzles_in_place)
{
    static const struct {
        int size;
        const char *statements;
    } cases[] = {
        {2, "v = v.yx; v += v.xx; v.yx = v; v = v.yy;"},
        {3, "v = v.zxy; v.xz = v.zx; v.zyx = v; v.xy -= v.yz; v.hi = v.lo;"},
        {4, "v = v.zyxw; v.wzyx = v; v.lo = v.hi.yx; v *= v.yzwx; v = (int4)(v.w, v.xyz);"},
        {8, "v = v.s76543210; v.even = v.odd; v.s0++; v = v.s00234567;"},
        {16, "v = v.sfedcba9876543210; v.hi.lo += v.lo.hi; v[v.s0 & 15] = v.s1;"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        check_in_place("local", cases[i].size, cases[i].statements);
        check_in_place("global", cases[i].size, cases[i].statements);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_subscript),      cmocka_unit_test(by_name_in_local_memory),
        cmocka_unit_test(several_at_once),   cmocka_unit_test(by_a_bool),
        cmocka_unit_test(swizzles_in_place),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
