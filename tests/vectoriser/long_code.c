// A long kernel, which is reshaped to compile faster, gives the bits of the same work in a loop.
#include "support/fixture.h"

#include <stdio.h>

enum {
    ITEMS = 256,
    ACTIVE = ITEMS - 3, // so that both the interior and the edge run
    WORDS_PER_ITEM = 16,
};

typedef uint32_t results[ITEMS * WORDS_PER_ITEM];

static void run(const char *shape, const char *form, results out)
{
    uint32_t in[ITEMS];
    for (uint32_t i = 0; i < ITEMS; i++)
        in[i] = (i + 1) * 2654435761u;
    char options[4096];
    snprintf(options, sizeof options, "-I \"%s/ir\" -D%s -D%s", TEST_SOURCE_DIR, shape, form);
    cl_kernel kernel = fixture_kernel("#include \"long_code.cl\"", options, "k");
    cl_mem buffers[] = {fixture_buffer(sizeof(results), NULL), fixture_buffer(sizeof in, in)};
    fixture_set_buffers(kernel, 2, buffers);
    assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){ACTIVE}));
    fixture_run(kernel, ITEMS, 64);
    fixture_read(buffers[0], sizeof(results), out);
    assert_cl(clReleaseMemObject(buffers[0]));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(clReleaseKernel(kernel));
}

static void matches_the_loop(void **state)
{
    static results rolled, unrolled;
    run(*state, "ROLLED", rolled);
    run(*state, "UNROLLED", unrolled);
    assert_int_not_equal(rolled[(ACTIVE - 1) * WORDS_PER_ITEM], 0);
    assert_memory_equal(rolled, unrolled, sizeof(results));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"repeated math", matches_the_loop, .initial_state = "MATH"},
        {"masked scatters", matches_the_loop, .initial_state = "SCATTERS"},
        {"long-lived values", matches_the_loop, .initial_state = "LIVE"},
        {"a private table", matches_the_loop, .initial_state = "TABLE"},
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
