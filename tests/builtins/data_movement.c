// vload and vstore in each address space, and async copies.
#include "base/numbers.h"
#include "support/fixture.h"

#include <stdio.h>

enum {
    BYTES = 1 << 15,
    UNTOUCHED = 0
};

static uint8_t input[BYTES], output[BYTES];

// Runs `source` from `input` into a zeroed `output`.
static void run(const char *source, const char *options, cl_uint dimensions, const size_t *global,
                const size_t *local)
{
    for (unsigned i = 0; i < BYTES; i++)
        input[i] = 1 + i % 251;
    cl_mem buffers[] = {fixture_buffer(BYTES, input), fixture_buffer(BYTES, NULL)};
    cl_kernel kernel = fixture_kernel(source, options, "test");
    fixture_set_buffers(kernel, 2, buffers);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, dimensions, NULL, global, local, 0,
                                     NULL, NULL));
    fixture_read(buffers[1], BYTES, output);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
}

static const struct element {
    const char *type;
    unsigned bytes, size;
} elements[] = {{"uchar", 1, 16}, {"char", 1, 3}, {"short", 2, 8},
                {"float", 4, 3},  {"int", 4, 4},  {"double", 8, 2}};

static const char *options_for(const struct element *element)
{
    static char options[128];
    snprintf(options, sizeof options, "-DT=%s -DTN=%s%u -DN=%u -DLOAD=vload%u -DSTORE=vstore%u",
             element->type, element->type, element->size, element->size, element->size,
             element->size);
    return options;
}

// Every pointer is one element past alignment, and every other vector of the output is left alone.
TEST(loads_and_stores_need_only_element_alignment_and_touch_nothing_else)
{
    const char *source = "kernel void test(constant T *in, global T *out) {\n"
                         "    local T shared[1 + 20 * N];\n"
                         "    T own[1 + 2 * N];\n"
                         "    size_t i = get_global_id(0), place = get_local_id(0);\n"
                         "    STORE(LOAD(i, in + 1), place, shared + 1);\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    STORE(LOAD(place, shared + 1), i % 2, own + 1);\n"
                         "    STORE(LOAD(i % 2, own + 1), 2 * i, out + 1);\n"
                         "}\n";
    for (const struct element *element = elements; element < elements + COUNT_OF(elements);
         element++) {
        size_t items = 60, group = 20, vector = element->size * element->bytes;
        run(source, options_for(element), 1, &items, &group);
        for (size_t i = 0; i < BYTES - element->bytes; i++) {
            size_t index = i / vector;
            bool stored = index % 2 == 0 && index / 2 < items;
            assert_int_equal(output[element->bytes + i],
                             stored ? input[element->bytes + index / 2 * vector + i % vector]
                                    : UNTOUCHED);
        }
    }
}

// Each group gathers every third of its vectors, reverses them, and scatters them to every second.
TEST(async_copies_move_more_elements_than_the_group_has_items)
{
    const char *source =
        "kernel void test(global TN *in, global TN *out) {\n"
        "    local TN gathered[50], reversed[50];\n"
        "    size_t group = get_group_id(0);\n"
        "    prefetch(in, 50);\n"
        "    event_t copy = async_work_group_strided_copy(gathered, in + 150 * group, 50, 3, 0);\n"
        "    wait_group_events(1, &copy);\n"
        "    if (get_local_id(0) == 2 && get_local_id(1) == 1)\n"
        "        for (int i = 0; i < 50; i++)\n"
        "            reversed[i] = gathered[49 - i];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    copy = async_work_group_strided_copy(out + 100 * group, reversed, 50, 2, 0);\n"
        "    copy = async_work_group_copy(out + 1000 + 50 * group, reversed, 50, copy);\n"
        "    wait_group_events(1, &copy);\n"
        "}\n";
    for (const struct element *element = elements; element < elements + COUNT_OF(elements);
         element++) {
        run(source, options_for(element), 2, (size_t[]){21, 3}, (size_t[]){7, 3});
        size_t vector = (element->size + (element->size == 3)) * element->bytes;
        for (size_t i = 0; i < 150; i++) {
            const uint8_t *expected = input + (i / 50 * 150 + (49 - i % 50) * 3) * vector;
            assert_memory_equal(output + 2 * i * vector, expected, element->size * element->bytes);
            assert_int_equal(output[(2 * i + 1) * vector], UNTOUCHED);
            assert_memory_equal(output + (1000 + i) * vector, expected,
                                element->size * element->bytes);
        }
    }
}

// A block of 4 x 5 x 2 elements of three bytes goes in as planes and out as ten lines.
TEST(extended_async_copies_follow_their_pitches)
{
    const char *source =
        "kernel void test(global uchar *in, global uchar *out) {\n"
        "    local uchar block[3 * 62];\n"
        "    event_t copy = async_work_group_copy_3D3D(block, 2, in, 7, 3, 4, 5, 2, 9, 100, 6, 30, "
        "0);\n"
        "    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);\n"
        "    copy = async_work_group_copy_2D2D(out, 1, block, 2, 3, 4, 10, 6, 5, copy);\n"
        "    wait_group_events(1, &copy);\n"
        "}\n";
    size_t items = 3;
    run(source, NULL, 1, &items, &items);
    for (size_t line = 0; line < 10; line++) {
        assert_int_equal(output[3 * 5 * line], UNTOUCHED);
        assert_memory_equal(output + 3 * (1 + 5 * line),
                            input + 3 * (7 + line / 5 * 100 + line % 5 * 9), 3 * 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_and_stores_need_only_element_alignment_and_touch_nothing_else),
        cmocka_unit_test(async_copies_move_more_elements_than_the_group_has_items),
        cmocka_unit_test(extended_async_copies_follow_their_pitches),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
