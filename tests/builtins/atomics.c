// Atomic functions in all their spellings, with every item of a launch or group on one variable.
#include "builtins/support/lanes.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GROUP = 50,
    ITEMS = 40 * GROUP,
    START = 1000,
    MOST_OPERATIONS = 12
};

typedef struct operation {
    // Updates *p with the item's value v, and gives what it replaced.
    const char *expression;
    number (*reference)(lane *query); // of the old value x and v as y
} operation;

static number wrap(const lane *query, number value)
{
    return query->type->digits ? value : lanes_from_bits(query->type, (uint64_t)(__int128)value);
}

#define BITWISE(operator)        \
    lanes_from_bits(query->type, \
                    lanes_to_bits(query->type, x) operator lanes_to_bits(query->type, y))
REFERENCE(sum, wrap(query, x + y))
REFERENCE(difference, wrap(query, x - y))
REFERENCE(successor, wrap(query, x + 1))
REFERENCE(predecessor, wrap(query, x - 1))
REFERENCE(lesser, fminl(x, y))
REFERENCE(greater, fmaxl(x, y))
REFERENCE(replacement, y)
REFERENCE(conjunction, BITWISE(&))
REFERENCE(disjunction, BITWISE(|))
REFERENCE(exclusion, BITWISE(^))

static int compare_numbers(const void *a, const void *b)
{
    number x = *(const number *)a, y = *(const number *)b;
    return (x > y) - (x < y);
}

static number value_of_item(const lane_type *type, unsigned item)
{
    int64_t value = (int64_t)(item * 7919 % 4001) - 2000;
    return type->digits ? value : lanes_from_bits(type, (uint64_t)value << (type->bits - 32));
}

// In whatever order the items came, each saw the start or what another left, and the last left
// `end`.
static void check_history(const lane_type *type, const operation *update, const uint64_t *seen,
                          unsigned count, uint64_t end)
{
    number read[ITEMS + 1], written[ITEMS + 1];
    for (unsigned i = 0; i < count; i++) {
        read[i] = lanes_from_bits(type, seen[i]);
        written[i] =
            update->reference(&(lane){.type = type, .x = read[i], .y = value_of_item(type, i)});
    }
    read[count] = lanes_from_bits(type, end);
    written[count] = START;
    qsort(read, count + 1, sizeof *read, compare_numbers);
    qsort(written, count + 1, sizeof *written, compare_numbers);
    for (unsigned i = 0; i <= count; i++)
        if (read[i] != written[i])
            fail_msg("%s on %s: an update was lost or wrong", update->expression, type->name);
}

// Only the first group reports what happened in its local memory.
static cl_kernel make_kernel(const lane_type *type, const char *definitions,
                             const operation *updates, unsigned count)
{
    char *text;
    size_t length;
    FILE *source = open_memstream(&text, &length);
    fprintf(source,
            "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
            "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
            "typedef %s T; typedef atomic_%s atomic_T;\n%s\n"
            "kernel void test(global long *values, global long *ends, global long *seen) {\n"
            "    local long shared[%d];\n"
            "    size_t i = get_global_id(0), place = get_local_id(0), n = get_global_size(0);\n"
            "    T v = *(global T *)&values[i];\n"
            "    if (place < %u) shared[place] = values[n];\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n",
            type->name, type->name, definitions, MOST_OPERATIONS, count);
    for (unsigned i = 0; i < count; i++)
        fprintf(source,
                "    { global OBJECT *p = (global OBJECT *)&ends[2 * %1$u];\n"
                "      *(global T *)&seen[2 * %1$u * n + i] = %2$s; }\n"
                "    { local OBJECT *p = (local OBJECT *)&shared[%1$u];\n"
                "      *(global T *)&seen[(2 * %1$u + 1) * n + i] = %2$s; }\n",
                i, updates[i].expression);
    fprintf(source,
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "    if (i < %u) ends[2 * i + 1] = shared[i];\n}\n",
            count);
    fclose(source);
    cl_kernel kernel = fixture_kernel(text, "-cl-std=CL3.0", "test");
    free(text);
    return kernel;
}

static void check_updates(int type_number, const char *definitions, const operation *updates,
                          unsigned count)
{
    const lane_type *type = &lane_types[type_number];
    static uint64_t values[ITEMS + 1], ends[MOST_OPERATIONS][2], seen[MOST_OPERATIONS][2][ITEMS];
    for (unsigned i = 0; i <= ITEMS; i++)
        values[i] = lanes_to_bits(type, i < ITEMS ? value_of_item(type, i) : START);
    for (unsigned i = 0; i < count; i++)
        ends[i][0] = values[ITEMS];

    cl_mem buffers[] = {fixture_buffer(sizeof values, values), fixture_buffer(sizeof ends, ends),
                        fixture_buffer(sizeof seen, NULL)};
    cl_kernel kernel = make_kernel(type, definitions, updates, count);
    fixture_set_buffers(kernel, 3, buffers);
    fixture_run(kernel, ITEMS, GROUP);
    fixture_read(buffers[1], sizeof ends, ends);
    fixture_read(buffers[2], sizeof seen, seen);
    for (unsigned i = 0; i < count; i++) {
        check_history(type, &updates[i], seen[i][0], ITEMS, ends[i][0]);
        check_history(type, &updates[i], seen[i][1], GROUP, ends[i][1]);
    }
    assert_cl(clReleaseKernel(kernel));
    for (unsigned i = 0; i < COUNT_OF(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
}

TEST(legacy_atomics)
{
    const operation updates[] = {
        {"ATOMIC(add)(p, v)", sum},
        {"ATOMIC(sub)(p, v)", difference},
        {"ATOMIC(inc)(p)", successor},
        {"ATOMIC(dec)(p)", predecessor},
        {"ATOMIC(min)(p, v)", lesser},
        {"ATOMIC(max)(p, v)", greater},
        {"ATOMIC(and)(p, v)", conjunction},
        {"ATOMIC(or)(p, v)", disjunction},
        {"ATOMIC(xor)(p, v)", exclusion},
        {"ATOMIC(xchg)(p, v)", replacement},
        {"({ T guess, old = 0; do old = ATOMIC(cmpxchg)(p, guess = old, old + v);"
         "   while (old != guess); old; })",
         sum},
    };
    const char *core = "#define OBJECT T\n#define ATOMIC(name) atomic_##name";
    const char *extension = "#define OBJECT T\n#define ATOMIC(name) atom_##name";
    check_updates(TYPE_INT, core, updates, COUNT_OF(updates));
    check_updates(TYPE_UINT, core, updates, COUNT_OF(updates));
    check_updates(TYPE_FLOAT, core, &(operation){"atomic_xchg(p, v)", replacement}, 1);
    check_updates(TYPE_UINT, extension, updates, COUNT_OF(updates));
    check_updates(TYPE_LONG, extension, updates, COUNT_OF(updates));
    check_updates(TYPE_ULONG, extension, updates, COUNT_OF(updates));
}

TEST(c11_atomics)
{
    const operation updates[] = {
        {"atomic_fetch_add(p, v)", sum},
        {"atomic_fetch_sub_explicit(p, v, memory_order_release)", difference},
        {"atomic_fetch_min_explicit(p, v, memory_order_relaxed, memory_scope_device)", lesser},
        {"atomic_fetch_max(p, v)", greater},
        {"atomic_exchange_explicit(p, v, i % 2 ? memory_order_acquire : memory_order_acq_rel)",
         replacement},
        {"({ T old = atomic_load(p); while (!atomic_compare_exchange_weak(p, &old, old + v)) {}"
         "   old; })",
         sum},
        // Only for integers.
        {"atomic_fetch_and(p, v)", conjunction},
        {"atomic_fetch_or(p, v)", disjunction},
        {"atomic_fetch_xor(p, v)", exclusion},
    };
    static const int types[] = {TYPE_INT, TYPE_ULONG, TYPE_FLOAT, TYPE_DOUBLE};
    for (unsigned i = 0; i < COUNT_OF(types); i++)
        check_updates(types[i], "#define OBJECT atomic_T", updates,
                      COUNT_OF(updates) - (lane_types[types[i]].digits ? 3 : 0));
}

// Runs a kernel on one zeroed buffer, and reads that back.
static void run_on(const char *source, size_t items, size_t group, void *result, size_t bytes)
{
    cl_mem buffer = fixture_buffer(bytes, NULL);
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", "test");
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, items, group);
    fixture_read(buffer, bytes, result);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(atomic_halves_store_and_load)
{
    const char *source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                         "kernel void test(global atomic_half *p) {\n"
                         "    atomic_store(p, 1.5h);\n"
                         "    atomic_store_explicit(p + 1, atomic_load(p), memory_order_release);\n"
                         "    atomic_fetch_add(p + 1, 2.0h);\n"
                         "}\n";
    cl_half halves[2];
    run_on(source, 1, 1, halves, sizeof halves);
    assert_true(lanes_from_bits(&lane_types[TYPE_HALF], halves[0]) == 1.5);
    assert_true(lanes_from_bits(&lane_types[TYPE_HALF], halves[1]) == 3.5);
}

// The lock is released in the turn of the loop that took it, as it must be where items run in step.
TEST(a_flag_guards_plain_memory)
{
    const char *source = "kernel void test(global int *state) {\n"
                         "    global atomic_flag *lock = (global atomic_flag *)state;\n"
                         "    for (bool done = false; !done;) {\n"
                         "        if (!atomic_flag_test_and_set(lock)) {\n"
                         "            state[1] += get_global_id(0);\n"
                         "            atomic_flag_clear(lock);\n"
                         "            done = true;\n"
                         "        }\n"
                         "    }\n"
                         "}\n";
    cl_int state_after[2];
    run_on(source, ITEMS, GROUP, state_after, sizeof state_after);
    assert_int_equal(state_after[0], 0);
    assert_int_equal(state_after[1], ITEMS * (ITEMS - 1) / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(legacy_atomics),
        cmocka_unit_test(c11_atomics),
        cmocka_unit_test(atomic_halves_store_and_load),
        cmocka_unit_test(a_flag_guards_plain_memory),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
