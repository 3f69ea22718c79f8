// A command that fails after its enqueue call has returned is not overlooked.
#include "support/capture.h"
#include "support/commands.h"
#include "support/errors.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_kernel kernel;
static cl_mem buffer;

static cl_event enqueue_failure(cl_command_queue queue, cl_event after)
{
    cl_event event;
    assert_cl(clEnqueueTask(queue, kernel, after != NULL, after ? &after : NULL, &event));
    return event;
}

static void fail_unseen(cl_command_queue queue)
{
    cl_event event = enqueue_failure(queue, NULL);
    assert_int_equal(poll_event(event), CL_OUT_OF_RESOURCES);
    assert_cl(clReleaseEvent(event));
}

static cl_int read_buffer(cl_command_queue queue)
{
    return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(int), &(int){0}, NO_EVENTS);
}

TEST(the_cause_is_printed_once)
{
    capture_begin(STDERR_FILENO);
    fail_unseen(fixture.queue);
    fail_unseen(fixture.queue);
    cl_int finished = clFinish(fixture.queue);
    const char *text = capture_end();
    assert_cl_error(finished, CL_OUT_OF_RESOURCES);
    const char *cause = strstr(text, "weft: error: kernel k was not compiled");
    assert_ptr_equal(cause, text);
    assert_non_null(strstr(cause, "WEFT_CPU"));
    assert_null(strstr(cause + 1, "weft: "));
}

TEST(the_next_call_that_waits_returns_an_error_once)
{
    fail_unseen(fixture.queue);
    assert_cl_error(clFinish(fixture.queue), CL_OUT_OF_RESOURCES);
    assert_cl(clFinish(fixture.queue));

    fail_unseen(fixture.queue);
    assert_cl_error(read_buffer(fixture.queue), CL_OUT_OF_RESOURCES);
    assert_cl(read_buffer(fixture.queue));

    fail_unseen(fixture.queue);
    assert_null(
        clEnqueueMapBuffer(fixture.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 1, NO_EVENTS, ERRCODE));
    assert_cl_error(error_code, CL_OUT_OF_RESOURCES);

    cl_event before = enqueue_marker(fixture.queue, NULL);
    fail_unseen(fixture.queue);
    cl_event after = enqueue_marker(fixture.queue, NULL);
    finish_event(before);
    assert_cl_error(clWaitForEvents(1, &after), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    finish_event(after);
    assert_cl(clFinish(fixture.queue));
}

TEST(a_later_failure_does_not_hide_an_earlier_one)
{
    fail_unseen(fixture.queue);
    cl_event between = enqueue_marker(fixture.queue, NULL);
    fail_unseen(fixture.queue);
    assert_cl_error(clWaitForEvents(1, &between), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    finish_event(between);
    assert_cl_error(clFinish(fixture.queue), CL_OUT_OF_RESOURCES);
    assert_cl(clFinish(fixture.queue));
}

TEST(queues_hear_of_it_if_they_depend_on_it)
{
    cl_command_queue dependent = fixture_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue unrelated = fixture_queue(0);
    cl_event events[4] = {fixture_user_event()};
    events[1] = enqueue_failure(fixture.queue, events[0]);
    events[2] = enqueue_marker(fixture.queue, NULL);
    events[3] = enqueue_marker(dependent, events[2]);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl_error(clFinish(dependent), CL_OUT_OF_RESOURCES);
    assert_cl(clFinish(unrelated));
    assert_cl_error(clFinish(fixture.queue), CL_OUT_OF_RESOURCES);
    release_events(4, events);
    assert_cl(clReleaseCommandQueue(dependent));
    assert_cl(clReleaseCommandQueue(unrelated));
}

TEST(what_the_host_cancels_is_no_failure_of_the_queue)
{
    cl_event events[2] = {fixture_user_event()};
    events[1] = enqueue_failure(fixture.queue, events[0]);
    assert_cl(clSetUserEventStatus(events[0], -1));
    assert_cl(clFinish(fixture.queue));
    assert_cl(read_buffer(fixture.queue));
    assert_true(fixture_status(events[1]) < 0);
    release_events(2, events);
}

// Code for another architecture is refused when a kernel is first launched.
static int set_up(void **state)
{
#ifdef __aarch64__
    setenv("WEFT_CPU", "sse2", 1);
#else
    setenv("WEFT_CPU", "aarch64", 1);
#endif
    fixture_open(state);
    kernel = fixture_kernel("kernel void k(void) {}", NULL, "k");
    buffer = fixture_buffer(sizeof(int), NULL);
    return 0;
}

static int tear_down(void **state)
{
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    return fixture_close(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_is_printed_once),
        cmocka_unit_test(the_next_call_that_waits_returns_an_error_once),
        cmocka_unit_test(a_later_failure_does_not_hide_an_earlier_one),
        cmocka_unit_test(queues_hear_of_it_if_they_depend_on_it),
        cmocka_unit_test(what_the_host_cancels_is_no_failure_of_the_queue),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
