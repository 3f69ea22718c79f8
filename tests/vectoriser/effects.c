// What the compiler concludes from the effects of a kernel and the overlaps of its arguments.
// The launches are large enough to get fully optimised code.
#include "support/run_once.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 1 << 16,
    WORDS = 1 << 21,
};

static cl_uint in[ITEMS], out[WORDS], expected[WORDS];

static void run(const char *body, cl_uint n)
{
    char source[1024];
    snprintf(source, sizeof source,
             "kernel void k(global uint *out, global uint *in, uint n) {"
             "    uint i = get_global_id(0), v = in[i]; %s }",
             body);
    for (cl_uint i = 0; i < ITEMS; i++)
        in[i] = i * 2654435761U >> 7;
    memset(expected, 0, sizeof expected);
    run_once(&(single_run){source, ITEMS, 64, out, sizeof out, in, sizeof in, n});
}

TEST(histograms_of_every_size)
{
    for (cl_uint bins = 1; bins < WORDS; bins = 11 * bins + 2) {
        run("for (uint j = 0; j < 8; j++) if (v >> j & 3) atomic_add(&out[9 + v * j % n], j);",
            bins);
        for (cl_uint i = 0; i < ITEMS; i++)
            for (cl_uint j = 0; j < 8; j++)
                expected[9 + in[i] * j % bins] += in[i] >> j & 3 ? j : 0;
        assert_memory_equal(out, expected, sizeof out);
    }
}

TEST(window_that_follows_its_updates)
{
    run("atomic_xor(&out[(n - i) * 31 + v % 5], v); atomic_xor(&out[i / 64], v);", ITEMS);
    for (cl_uint i = 0; i < ITEMS; i++) {
        expected[(ITEMS - i) * 31 + in[i] % 5] ^= in[i];
        expected[i / 64] ^= in[i];
    }
    assert_memory_equal(out, expected, sizeof out);
}

TEST(fields_with_different_operations)
{
    run("global uint *bin = out + 4 * (v & 63); atom_add((global ulong *)bin, (ulong)v << 9);"
        "atomic_max(bin + 2, ~v); atomic_min((global int *)bin + 3, 99 - (int)v);",
        0);
    cl_ulong sums[64] = {0};
    for (cl_uint i = 0; i < ITEMS; i++) {
        size_t bin = in[i] & 63;
        cl_uint *fields = expected + 4 * bin;
        sums[bin] += (cl_ulong)in[i] << 9;
        memcpy(fields, &sums[bin], sizeof sums[bin]);
        fields[2] = ~in[i] > fields[2] ? ~in[i] : fields[2];
        fields[3] = 99 - (cl_int)in[i] < (cl_int)fields[3] ? 99 - in[i] : fields[3];
    }
    assert_memory_equal(out, expected, sizeof out);
}

TEST(operations_that_do_not_commute_keep_their_order)
{
    run("atomic_add(&out[i], 5); atomic_max(&out[i ^ n], 7); atomic_add(&out[i], 1);", 0);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 8);
}

// The tests differ between items for all that the compiler can tell, and hold for all of them.
TEST(a_group_gathers_where_the_arm_of_a_barrier_starts)
{
    static const char *const bodies[] = {
        "if (v != n) { if (!l) s = g + 1; B; } else return; r = s;"
        "if (v != n + 1) { if (!l) s = 5; B; r += s; }",
        "if (v != n) { if (!l) s = g + 1; B; r = s; } if (!l) s = 5; B; r += s;",
        "for (uint j = 0; j < 2 + (v == n); j++) { if (!l) s = j ? 5 : g + 1; B; r += s; }",
    };
    for (size_t b = 0; b < sizeof bodies / sizeof *bodies; b++) {
        char body[512];
        snprintf(
            body, sizeof body,
            "\n#define B barrier(CLK_LOCAL_MEM_FENCE)\n"
            "local uint s; uint l = get_local_id(0), g = get_group_id(0), r = 0; %s out[i] = r;",
            bodies[b]);
        run(body, 1U << 30);
        for (cl_uint i = 0; i < ITEMS; i++)
            assert_int_equal(out[i], i / 64 + 6);
    }
}

TEST(retry_loop_of_any_function)
{
    run("uint old; do old = out[v % 3]; while (atomic_cmpxchg(&out[v % 3], old, 5 * old + 1) != "
        "old);",
        0);
    for (cl_uint i = 0; i < ITEMS; i++)
        expected[in[i] % 3] = 5 * expected[in[i] % 3] + 1;
    assert_memory_equal(out, expected, sizeof out);
}

// Past 2^24 every order of the additions loses each one, which a partial sum would not.
TEST(real_sums_add_one_value_at_a_time)
{
    run("atomic_max(out, as_uint(0x1p24f)); float old; do old = as_float(*out);"
        "while (atomic_cmpxchg(out, as_uint(old), as_uint(old + 1)) != as_uint(old));"
        "if (v & 1) do old = as_float(out[1]);"
        "while (atomic_cmpxchg(out + 1, as_uint(old), as_uint(old - 2)) != as_uint(old));",
        0);
    float sums[2], second = 0;
    for (cl_uint i = 0; i < ITEMS; i++)
        second -= in[i] & 1 ? 2 : 0;
    memcpy(sums, out, sizeof sums);
    assert_true(sums[0] == 0x1p24F && sums[1] == second);
}

TEST(volatile_variable_still_rounds)
{
    run("float x = 1 + (n + i % 2) * 0x1p-13f; volatile float square = x * x;"
        "out[i] = as_uint(square - 1);",
        1);
    float first;
    memcpy(&first, out, sizeof first);
    assert_true(first == 0x1p-12F);
}

TEST(lanes_exchange_values_through_volatile_memory)
{
    run("volatile local uint s[64]; uint l = get_local_id(0); s[l] = v; "
        "barrier(CLK_LOCAL_MEM_FENCE);"
        "if (!get_sub_group_id() && l < 2) { s[l] += s[l + 2]; s[l] += s[l + 1]; } "
        "barrier(CLK_LOCAL_MEM_FENCE);"
        "out[i] = s[0];",
        0);
    for (cl_uint i = 0; i < ITEMS; i += 64)
        assert_int_equal(out[i], in[i] + in[i + 1] + in[i + 2] + in[i + 3]);
}

TEST(exponent_gives_the_same_bits_however_it_is_known)
{
    run("float x = v * 1e-6f; out[i] = pow(x, -6.5f) == pow(x, -0.5f * n) &&"
        "    pown(x, 7) == pown(x, (int)(n - 6 + in[0] * i)) && pow(x, 7.0f) == pow((float8)x, n - "
        "6.0f).s5;",
        13);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], 1);
}

// Each item doubles its element through `to` and reads it back through `from`, which gives 8 if the
// two are the same memory, and 1 if `from` is other memory that holds zeros.
#define DOUBLING \
    "uint i = get_global_id(0); to[i] = 1; for (int j = 0; j < 3; j++) to[i] += from[i];"

static void check_doubling(cl_kernel kernel, const cl_uint *to, cl_uint result)
{
    fixture_run(kernel, ITEMS, 64);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(to[i], result);
}

static cl_uint *shared_words(size_t count)
{
    cl_uint *words =
        clSVMAlloc(fixture.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, count * sizeof *words, 0);
    assert_non_null(words);
    memset(words, 0, count * sizeof *words);
    return words;
}

TEST(pointers_that_overlap_in_some_launches)
{
    cl_kernel kernel = fixture_kernel(
        "kernel void k(global uint *to, global uint *unused, global uint *from) {" DOUBLING "}",
        NULL, "k");
    cl_uint *first = shared_words(ITEMS + 8), *second = shared_words(ITEMS),
            *system = calloc(ITEMS, sizeof *system);
    const struct {
        cl_uint *pointers[3], result;
    } launches[] = {
        {{first, NULL, second}, 1},          {{first, first, second}, 1},
        {{first + 8, second, first + 8}, 8}, {{system, first, system}, 8},
        {{first, second, second}, 1},
    };
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        for (cl_uint a = 0; a < 3; a++)
            assert_cl(clSetKernelArgSVMPointer(kernel, a, launches[i].pointers[a]));
        check_doubling(kernel, launches[i].pointers[0], launches[i].result);
    }

    cl_mem view =
        clCreateBuffer(fixture.context, CL_MEM_USE_HOST_PTR, ITEMS * sizeof *first, first, NULL);
    assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_mem), &view));
    check_doubling(kernel, first, 8);
    clReleaseMemObject(view);
    clReleaseKernel(kernel);
    clSVMFree(fixture.context, first);
    clSVMFree(fixture.context, second);
    free(system);
}

TEST(pointers_inside_a_value_and_in_memory)
{
    cl_kernel kernel = fixture_kernel(
        "typedef struct { global uint *to, *from; global uint *global *indirect; } record;"
        "kernel void k(record r) { global uint *to = r.to, *from = r.indirect ? *r.indirect : "
        "r.from;" DOUBLING "}",
        "-cl-std=CL3.0", "k");
    cl_uint *first = shared_words(ITEMS), *second = shared_words(ITEMS), *cell = shared_words(2);
    memcpy(cell, &first, sizeof first);
    const struct {
        cl_uint *pointers[3], result;
    } launches[] = {{{first, second}, 1}, {{first, first}, 8}, {{first, second, cell}, 8}};
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        assert_cl(clSetKernelArg(kernel, 0, sizeof launches[i].pointers, launches[i].pointers));
        check_doubling(kernel, first, launches[i].result);
    }
    clReleaseKernel(kernel);
    clSVMFree(fixture.context, first);
    clSVMFree(fixture.context, second);
    clSVMFree(fixture.context, cell);
}

TEST(lock_without_fences_loses_no_update)
{
    static const char *const bodies[] = {
        "for (uint j = 0; j < n; j++) {"
        "    while (atomic_xchg(out, 1)); out[1]++; atomic_xchg(out, 0); }",
        "for (uint j = 0; j < n; j++) {"
        "    while (atomic_cmpxchg(out, 0, 1)); out[1]++; atomic_xchg(out, 0); }",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        run(bodies[i], 20);
        assert_int_equal(out[1], 20 * ITEMS);
    }
}

static void run_one_item(cl_kernel kernel, void *first, void *second)
{
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, first));
    assert_cl(clSetKernelArgSVMPointer(kernel, 1, second));
    assert_cl(
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    assert_cl(clFinish(fixture.queue));
}

TEST(pointer_to_a_program_scope_variable)
{
    cl_kernel kernel =
        fixture_kernel("global uint counts[2];"
                       "kernel void k(global ulong *out, global uint *count) {"
                       "    for (int i = 0; count && i < 100000; i++) atomic_inc(count);"
                       "    if (count) counts[1] = counts[0];"
                       "    else { out[0] = (ulong)counts; out[1] = counts[1]; } }",
                       "-cl-std=CL3.0", "k");
    struct {
        void *address;
        cl_ulong seen;
    } results = {0};
    run_one_item(kernel, &results, NULL);
    run_one_item(kernel, NULL, results.address);
    run_one_item(kernel, &results, NULL);
    assert_int_equal(results.seen, 100000);
    clReleaseKernel(kernel);
}

int main(void)
{
    setenv("WEFT_CODE", "full", false);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(histograms_of_every_size),
        cmocka_unit_test(window_that_follows_its_updates),
        cmocka_unit_test(fields_with_different_operations),
        cmocka_unit_test(operations_that_do_not_commute_keep_their_order),
        cmocka_unit_test(a_group_gathers_where_the_arm_of_a_barrier_starts),
        cmocka_unit_test(retry_loop_of_any_function),
        cmocka_unit_test(real_sums_add_one_value_at_a_time),
        cmocka_unit_test(volatile_variable_still_rounds),
        cmocka_unit_test(lanes_exchange_values_through_volatile_memory),
        cmocka_unit_test(exponent_gives_the_same_bits_however_it_is_known),
        cmocka_unit_test(pointers_that_overlap_in_some_launches),
        cmocka_unit_test(pointers_inside_a_value_and_in_memory),
        cmocka_unit_test(pointer_to_a_program_scope_variable),
        cmocka_unit_test(lock_without_fences_loses_no_update),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
