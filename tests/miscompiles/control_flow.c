// Control flow whose every item has a known result, in quick and in full code.
#include "support/child.h"
#include "support/run_once.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ITEMS = 192,
    GROUP = 64,
};

// The text of `body` is a kernel's, and the host runs it too. It changes `v`, given `n`.
#define CASE(name, ...)                             \
    static const char name##_text[] = #__VA_ARGS__; \
    static cl_uint name(cl_uint v, cl_uint n)       \
    {                                               \
        __VA_ARGS__                                 \
        return v + 0 * n;                           \
    }

// clang-format off
// NOLINTBEGIN: the shapes are the point
CASE(tail_that_an_argument_skips,
    if (n == 2 || n == 5) {
        if (n == 5 || v % 3 == 0)
            v ^= 0x100;
        v = v / (n + 1);
    })
CASE(phi_after_an_exit,
    if (n == 2) {
        if (v & 4)
            return 9;
    }
    if (n == 2 || n == 3)
        v = 5 * v + 2;)
CASE(cases_that_fall_through,
    switch (n) {
    case 5: if (v & 1) return 1; __attribute__((fallthrough));
    case 3: if (v & 2) break; __attribute__((fallthrough));
    case 2: v = 7 * v;
    })
CASE(jump_into_a_loop,
    int fuel = 4 + (int)n;
    if (v & 2)
        goto middle;
    while (fuel-- > 0) {
        v = 5 * v + 3;
    middle:
        v ^= v >> 3;
        if (v & 8 && fuel-- > 0)
            goto middle;
    })
CASE(loops_that_enter_each_other,
    if (v % 3 == n % 3)
        goto second;
first:
    v = v * 2 / 3;
    if (v & 1)
        goto first;
second:
    v = v * 4 / 5;
    if (v > 20)
        goto first;)
// NOLINTEND
// clang-format on

static void check(const char *text, cl_uint (*expected)(cl_uint, cl_uint))
{
    char source[1024];
    snprintf(source, sizeof source,
             "uint f(uint v, uint n) { %s return v; }"
             "kernel void k(global uint *out, uint n) {"
             "  out[get_global_id(0)] = f(get_global_id(0), n); }",
             text);
    for (cl_uint n = 0; n < 6; n++) {
        cl_uint out[ITEMS];
        run_once(&(single_run){source, ITEMS, GROUP, out, sizeof out, .n = n});
        for (cl_uint i = 0; i < ITEMS; i++)
            assert_int_equal(out[i], expected(i, n));
    }
}

static void check_stores_that_an_argument_skips(void)
{
    cl_uint out[2 * ITEMS];
    run_once(&(single_run){"kernel void k(global uint *out, uint n) {"
                           "  uint i = get_global_id(0);"
                           "  if (n == 3 || n == 4) {"
                           "    if (n == 4 || i % 5 == 1) out[192 + i] = 1;"
                           "    out[i] = 2;"
                           "  }"
                           "}",
                           ITEMS, GROUP, out, sizeof out, .n = 1});
    for (cl_uint i = 0; i < 2 * ITEMS; i++)
        assert_int_equal(out[i], 0);
}

static void check_lock_behind_a_guard(void)
{
    cl_uint out[ITEMS];
    run_once(&(single_run){"kernel void k(volatile global uint *out, uint n) {"
                           "  uint i = get_global_id(0), v = i;"
                           "  if (i < 185) {"
                           "    for (uint j = 0; j < n; j++) v = v * v + j;"
                           "    if (i > 1) ((global uint *)out)[i] = v;"
                           "    return;"
                           "  }"
                           "  while (atomic_xchg(out, 1)) ;"
                           "  out[1] += i;"
                           "  atomic_xchg(out, 0);"
                           "}",
                           ITEMS, GROUP, out, sizeof out, .n = 9});
    assert_int_equal(out[1], 7 * 188);
}

static void check_unaligned_private_words(void)
{
    cl_uchar out[ITEMS][32];
    run_once(&(single_run){"kernel void k(global uint *out, uint n) {"
                           "  uint i = get_global_id(0), words[8];"
                           "  for (uint j = 0; j < n; j++) words[j] = 0;"
                           "  *(uint *)((uchar *)words + i % 13) = 0x01010101 * i;"
                           "  *(uint4 *)((uchar *)words + 13 + i % 4) |= 0x80808080;"
                           "  for (uint j = 0; j < n; j++) out[8 * i + j] = words[j];"
                           "}",
                           ITEMS, GROUP, out, sizeof out, .n = 8});
    for (cl_uint i = 0; i < ITEMS; i++)
        for (cl_uint byte = 0; byte < 32; byte++)
            assert_int_equal(out[i][byte],
                             (byte - i % 13 < 4 ? i : 0) | (byte - 13 - i % 4 < 16 ? 0x80 : 0));
}

// Each store changes the word that the next one copies.
static void check_overlapping_private_words(const char *place)
{
    cl_uint out[ITEMS];
    char source[512];
    snprintf(source, sizeof source,
             "kernel void k(global uint *out, uint n) {"
             "  uint i = get_global_id(0), words[9], other[9], turns = 0;"
             "  for (int j = 0; j < 9; j++) words[j] = 0x04030201 + (i << 8);"
             "  uchar *bytes = (uchar *)words;"
             "  while (n & 1 && ++turns < 4)"
             "    *(uint *)(%s) = *(volatile uint *)&words[2 + get_local_size(2)];"
             "  out[i] = words[3];"
             "}",
             place);
    run_once(&(single_run){source, ITEMS, GROUP, out, sizeof out, .n = 1});
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 0x01010101);
}

static void check_all(void)
{
    alarm(60);
    assert_int_equal(fixture_open(NULL), 0);
    check(tail_that_an_argument_skips_text, tail_that_an_argument_skips);
    check(phi_after_an_exit_text, phi_after_an_exit);
    check(cases_that_fall_through_text, cases_that_fall_through);
    check(jump_into_a_loop_text, jump_into_a_loop);
    check(loops_that_enter_each_other_text, loops_that_enter_each_other);
    check_stores_that_an_argument_skips();
    check_unaligned_private_words();
    check_overlapping_private_words("bytes + (12 + n) % 33");
    check_overlapping_private_words("(uchar *)(words + (2 + n) % 7) + 1");
    check_overlapping_private_words("(uint *)(n > 5 ? (uchar *)other : bytes + n % 4) + 3");
    check_lock_behind_a_guard();
}

TEST(in_quick_code)
{
    setenv("WEFT_CODE", "quick", true);
    child_run(check_all);
}

TEST(in_full_code)
{
    setenv("WEFT_CODE", "full", true);
    child_run(check_all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_quick_code),
        cmocka_unit_test(in_full_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
