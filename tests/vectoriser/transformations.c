// Each transformation of the back end where it applies, and where it nearly does but must not.
// The launches are large enough to get fully optimised code.
#include "support/run_once.h"

#include <stdio.h>
#include <string.h>

enum {
    ITEMS = 40000,
    WORDS = 4 * ITEMS,
};

static cl_uint in[WORDS], out[WORDS];

// Runs `k(global uint *out, global uint *in, uint n)`, with `out` starting as zeros.
static void run_sized(size_t items, size_t words, const char *body, cl_uint n, size_t local_size)
{
    char source[1024];
    snprintf(source, sizeof source,
             "kernel void k(global uint *out, global uint *in, uint n) { uint i = "
             "get_global_id(0); %s }",
             body);
    for (cl_uint i = 0; i < WORDS; i++)
        in[i] = i * 2654435761U >> 7;
    run_once(&(single_run){source, items, local_size, out, words * sizeof *out, in, sizeof in, n});
}

static void run(const char *body, cl_uint n, size_t local_size)
{
    run_sized(ITEMS, WORDS, body, n, local_size);
}

TEST(guard_that_holds_at_both_ends_of_a_row)
{
    run("if (i - 10u > n) out[i] = 1;", 5, 64);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], i - 10 > 5);
}

TEST(guard_that_wraps_within_a_row)
{
    run("if (3 * i + n < 100u) out[i] = 1;", -1000U, 64);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 3 * i - 1000 < 100);
}

TEST(index_that_wraps_in_an_inactive_lane)
{
    run("if (in[i] % 2 && i >= n) out[i - n] = i;", 3, 64);
    for (cl_uint i = 3; i < ITEMS; i++)
        assert_int_equal(out[i - 3], in[i] % 2 ? i : 0);
}

TEST(reductions_of_each_kind)
{
    run_sized(ITEMS, 97, "atomic_sub(&out[in[i] % 97], i);", 0, 64);
    cl_uint expected[97] = {0};
    for (cl_uint i = 0; i < ITEMS; i++)
        expected[in[i] % 97] -= i;
    assert_memory_equal(out, expected, sizeof expected);

    run_sized(ITEMS, 97, "atomic_min((global int *)out + i % 97, (int)in[i] - 9999999);", 0, 64);
    memset(expected, 0, sizeof expected);
    for (cl_uint i = 0; i < ITEMS; i++)
        if ((cl_int)in[i] - 9999999 < (cl_int)expected[i % 97])
            expected[i % 97] = in[i] - 9999999;
    assert_memory_equal(out, expected, sizeof expected);
}

TEST(counter_whose_result_is_used_hands_out_each_number_once)
{
    run("if (i % 3) out[1 + atomic_inc(out)] = i;", 0, 64);
    assert_int_equal(out[0], ITEMS - (ITEMS + 2) / 3);
    static bool seen[ITEMS];
    for (cl_uint slot = 1; slot <= out[0]; slot++) {
        assert_true(out[slot] % 3 && !seen[out[slot]]);
        seen[out[slot]] = true;
    }
}

TEST(spin_lock_makes_progress)
{
    run("while (atomic_cmpxchg(out, 0, 1)) {} mem_fence(CLK_GLOBAL_MEM_FENCE);"
        "((volatile global uint *)out)[1] += i; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(out, "
        "0);",
        0, 64);
    assert_int_equal(out[1], ITEMS / 2 * (ITEMS - 1));
}

TEST(walks_with_a_remainder)
{
    run("uint h = 0; for (uint j = 0; j < n; j++) h = 31 * h + in[i % 1000 * n + j]; out[i] = h;",
        37, 64);
    for (cl_uint i = 0; i < ITEMS; i++) {
        cl_uint hash = 0;
        for (cl_uint j = 0; j < 37; j++)
            hash = 31 * hash + in[i % 1000 * 37 + j];
        assert_int_equal(out[i], hash);
    }
}

TEST(merged_groups_keep_their_ids)
{
    for (cl_uint size = 1; size <= 2; size++) {
        run("vstore4((uint4)(get_group_id(0), get_local_id(0), get_local_size(0), "
            "get_num_groups(0)), i, out);",
            0, size);
        for (cl_uint i = 0; i < ITEMS; i++) {
            cl_uint expected[] = {i / size, i % size, size, ITEMS / size};
            assert_memory_equal(&out[4 * i], expected, sizeof expected);
        }
    }
}

TEST(fields_with_a_gap_leave_it_alone)
{
    run("out[4 * i] = in[4 * i + 3]; out[4 * i + 2] = in[4 * i]; out[4 * i + 1] = out[4 * i] + 1;",
        0, 64);
    for (cl_uint i = 0; i < ITEMS; i++) {
        cl_uint expected[] = {in[4 * i + 3], in[4 * i + 3] + 1, in[4 * i], 0};
        assert_memory_equal(&out[4 * i], expected, sizeof expected);
    }
}

// The first store must not sink to the second while the second load rises to the first. The
// launch is small, since in full code LLVM forwards the stored value before that can happen.
TEST(fields_that_are_stored_and_loaded_in_turn)
{
    run_sized(
        1024, WORDS,
        "global uint *p = in + 2 * i; global ushort *q = (global ushort *)p;"
        "q[0] = i; uint a = ((global uchar *)p)[6]; q[1] = a; out[i] = a + ((global uchar *)p)[1];",
        0, 64);
    for (cl_uint i = 0; i < 1024; i++)
        assert_int_equal(out[i], (in[2 * i + 1] >> 16 & 255) + (i >> 8 & 255));
}

TEST(division_through_floating_point_is_exact)
{
    static const cl_uint divisors[] = {1, 3, 49, 0x7fffffff, 0x80000000, 0xfffffffd};
    for (size_t d = 0; d < sizeof divisors / sizeof *divisors; d++) {
        cl_uint n = divisors[d];
        run("uint x = i % 2 ? in[i] * 131 : (i - 20000) * n; out[4 * i] = x / n; out[4 * i + 1] = "
            "(int)x % (int)n;"
            "out[4 * i + 2] = (int)x / (int)(in[i] | 1);",
            n, 64);
        for (cl_uint i = 0; i < ITEMS; i++) {
            cl_uint x = i % 2 ? in[i] * 131 : (i - 20000) * n;
            cl_uint expected[] = {x / n, (cl_uint)((cl_int)x % (cl_int)n),
                                  (cl_uint)((cl_int)x / (cl_int)(in[i] | 1))};
            assert_memory_equal(&out[4 * i], expected, sizeof expected);
        }
    }
}

// Slots are consecutive along a row, so an indexed private array is not contiguous across rows.
TEST(transposition_beside_a_private_array)
{
    enum {
        SIDE = 200
    };
    cl_kernel kernel = fixture_kernel("kernel void k(global uint *out, global uint *in) {"
                                      "  uint x = get_global_id(0), y = get_global_id(1);"
                                      "  uint pair[2] = {in[y * 200 + x], in[x * 200 + y]};"
                                      "  out[y * 200 + x] = pair[x % 2];"
                                      "}",
                                      NULL, "k");
    for (cl_uint i = 0; i < SIDE * SIDE; i++)
        in[i] = i;
    cl_mem buffers[] = {fixture_buffer(sizeof out, NULL), fixture_buffer(sizeof in, in)};
    fixture_set_buffers(kernel, 2, buffers);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, NULL,
                                     0, NULL, NULL));
    fixture_read(buffers[0], sizeof out, out);
    for (cl_uint y = 0; y < SIDE; y++)
        for (cl_uint x = 0; x < SIDE; x++)
            assert_int_equal(out[y * SIDE + x], x % 2 ? x * SIDE + y : y * SIDE + x);
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(clReleaseKernel(kernel));
}

// The buffer is far larger than the caches, and its last third is written out of alignment.
TEST(streaming_stores_reach_memory)
{
    const size_t count = 96 << 20;
    cl_kernel kernel = fixture_kernel(
        "kernel void k(global uint *out) { size_t i = get_global_id(0); out[i + (i >> 26)] = i; }",
        NULL, "k");
    cl_mem buffer = fixture_buffer((count + 1) * sizeof(cl_uint), NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, count, 0);
    const cl_uint *words = clEnqueueMapBuffer(fixture.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                                              (count + 1) * sizeof(cl_uint), 0, NULL, NULL, NULL);
    assert_non_null(words);
    size_t wrong = 0;
    for (size_t i = 0; i < count; i += 7)
        wrong += words[i + (i >> 26)] != i;
    assert_int_equal(wrong, 0);
    assert_cl(clEnqueueUnmapMemObject(fixture.queue, buffer, (void *)words, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guard_that_holds_at_both_ends_of_a_row),
        cmocka_unit_test(guard_that_wraps_within_a_row),
        cmocka_unit_test(index_that_wraps_in_an_inactive_lane),
        cmocka_unit_test(reductions_of_each_kind),
        cmocka_unit_test(counter_whose_result_is_used_hands_out_each_number_once),
        cmocka_unit_test(spin_lock_makes_progress),
        cmocka_unit_test(walks_with_a_remainder),
        cmocka_unit_test(merged_groups_keep_their_ids),
        cmocka_unit_test(fields_with_a_gap_leave_it_alone),
        cmocka_unit_test(fields_that_are_stored_and_loaded_in_turn),
        cmocka_unit_test(division_through_floating_point_is_exact),
        cmocka_unit_test(transposition_beside_a_private_array),
        cmocka_unit_test(streaming_stores_reach_memory),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
