// __builtin_trap fails the launch, if and only if a work-item reaches it.
#include "support/fixture.h"

#include <stdio.h>
#include <unistd.h>

enum {
    ITEMS = 1024,
    GROUP = 64,
    VICTIM = 70,
};

// Returns the launch's status, and leaves the buffer's contents in `out`.
static cl_int launch(cl_kernel kernel, cl_int victim, cl_int out[ITEMS])
{
    cl_command_queue queue = fixture_queue(0);
    cl_mem buffer = fixture_buffer(ITEMS * sizeof *out, NULL);
    cl_event event;
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof victim, &victim));
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 0,
                                     NULL, &event));
    // A blocking call would replace the callback's message with its own.
    assert_cl(clFlush(queue));
    cl_int status;
    while ((status = fixture_status(event)) > CL_COMPLETE)
        usleep(1000);
    fixture_read(buffer, ITEMS * sizeof *out, out);
    assert_cl(clReleaseEvent(event));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(queue));
    return status;
}

// The body, which is line 3, traps for the item `victim`. `stop` is on line 1.
static void check_traps(const char *body, int line)
{
    char source[1024], expected[128];
    snprintf(source, sizeof source,
             "__attribute__((noinline)) void stop(bool now) { if (now) __builtin_trap(); }\n"
             "kernel void k(global int *out, int victim) { int i = get_global_id(0);\n"
             "%s\nif (i) out[i] = i; }",
             body);
    snprintf(expected, sizeof expected,
             "kernel k failed: work-item %d reached __builtin_trap() at <source>:%d", VICTIM, line);
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_int out[ITEMS];
    for (int round = 0; round < 2; round++) {
        assert_int_equal(launch(kernel, -1, out), CL_COMPLETE);
        for (int i = 1; i < ITEMS; i++)
            assert_int_equal(out[i], i);
        assert_true(launch(kernel, VICTIM, out) < 0);
        assert_int_equal(out[VICTIM], 0);
        assert_string_equal(fixture_last_error(), expected);
    }
    assert_cl(clReleaseKernel(kernel));
}

TEST(in_the_kernel_or_a_callee)
{
    check_traps("if (i == victim) __builtin_trap();", 3);
    check_traps("stop(i == victim);", 1);
}

TEST(under_masks)
{
    check_traps("if (i == victim) { if (victim != 3) __builtin_trap(); else stop(true); }", 3);
    check_traps(
        "if (i > 2000) stop(true); for (int j = 0; j < i % 9; j++) stop(j == 5 && i == victim);",
        1);
}

TEST(while_the_group_waits_for_the_item)
{
    check_traps("local int done; done = 0; barrier(CLK_LOCAL_MEM_FENCE);"
                "for (bool over = false; !over;) {"
                "    if (i % 64 == 6) { stop(i == victim); done = 1; }"
                "    barrier(CLK_LOCAL_MEM_FENCE); over = done; barrier(CLK_LOCAL_MEM_FENCE); }",
                1);
    check_traps("stop(sub_group_reduce_add(1) > 0 && i == victim); sub_group_barrier(0);", 1);
}

TEST(while_it_holds_a_lock)
{
    check_traps(
        "for (bool done = false; !done;) if (atomic_cmpxchg(out, 0, 1) == 0) {"
        "    for (int j = i == victim ? 1 << 22 : 0; j; j--) (void)*(volatile global int *)out;"
        "    stop(i == victim); atomic_xchg(out, 0); done = true; }",
        1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_the_kernel_or_a_callee),
        cmocka_unit_test(under_masks),
        cmocka_unit_test(while_the_group_waits_for_the_item),
        cmocka_unit_test(while_it_holds_a_lock),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
