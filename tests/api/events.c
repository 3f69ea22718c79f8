// The order of commands, callbacks, and how failure spreads.
#include "support/commands.h"
#include "support/errors.h"

#include <pthread.h>

enum {
    OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    INHERITED = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
#ifdef __SANITIZE_THREAD__
    LONG_CHAIN = 50000, // each event costs it kilobytes
#else
    LONG_CHAIN = 1000000,
#endif
};

TEST(in_order_commands_wait_their_turn_and_progress_unattended)
{
    atomic_int calls = 0;
    cl_event gate = fixture_user_event();
    cl_event first = enqueue_call(fixture.queue, count_up, &calls, gate);
    cl_event second = enqueue_call(fixture.queue, count_up, &calls, NULL);
    assert_int_equal(fixture_status(second), CL_SUBMITTED);
    assert_int_equal(calls, 0);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(poll_event(second), CL_COMPLETE);
    assert_int_equal(calls, 2);
    release_events(3, (cl_event[]){gate, first, second});
}

TEST(out_of_order_commands_pass_markers_but_not_barriers)
{
    atomic_int calls = 0;
    cl_command_queue queue = fixture_queue(OUT_OF_ORDER);
    cl_event gate = fixture_user_event();
    cl_event held = enqueue_call(queue, count_up, &calls, gate);
    cl_event marker = enqueue_marker(queue, NULL);
    finish_event(enqueue_call(queue, count_up, &calls, NULL));
    assert_cl(clEnqueueBarrier(queue));
    cl_event late = enqueue_call(queue, count_up, &calls, NULL);
    finish_event(enqueue_call(fixture.queue, count_up, &calls, NULL));
    assert_int_equal(calls, 2);
    assert_int_equal(fixture_status(marker), CL_SUBMITTED);
    assert_int_equal(fixture_status(late), CL_SUBMITTED);

    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clFinish(queue));
    assert_int_equal(calls, 4);
    release_events(4, (cl_event[]){gate, held, marker, late});
    assert_cl(clReleaseCommandQueue(queue));
}

TEST(a_call_that_does_not_block_never_runs_what_waits_for_the_host)
{
    atomic_int go = 0;
    cl_event waiting = enqueue_call(fixture.queue, await_flag, &go, NULL);
    assert_cl(clFlush(fixture.queue));
    go = 1;
    finish_event(waiting);
}

TEST(failure_spreads_and_the_queue_stays_usable)
{
    atomic_int calls = 0;
    int value = 7;
    cl_mem buffer = fixture_buffer(sizeof value, NULL);
    cl_command_queue other = fixture_queue(0);
    cl_event gate = fixture_user_event();
    cl_event direct = enqueue_call(fixture.queue, count_up, &calls, gate);
    cl_event behind = enqueue_call(fixture.queue, count_up, &calls, NULL);
    cl_event elsewhere = enqueue_call(other, count_up, &calls, behind);
    assert_cl(clSetUserEventStatus(gate, -99));
    finish_event(enqueue_call(other, count_up, &calls, NULL));
    cl_event afterwards = enqueue_call(other, count_up, &calls, gate);

    cl_event failed[] = {direct, behind, elsewhere, afterwards, gate};
    for (size_t i = 0; i < 5; i++) {
        assert_cl_error(clWaitForEvents(1, &failed[i]), INHERITED);
        assert_int_equal(fixture_status(failed[i]), failed[i] == gate ? -99 : INHERITED);
    }
    assert_cl_error(
        clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, sizeof value, &value, 1, &gate, NULL),
        INHERITED);
    assert_null(
        clEnqueueMapBuffer(other, buffer, CL_TRUE, CL_MAP_READ, 0, 1, 1, &gate, NULL, NULL));
    assert_int_equal(value, 7);
    assert_cl(clFinish(fixture.queue));
    finish_event(enqueue_call(fixture.queue, count_up, &calls, NULL));
    assert_int_equal(calls, 2);
    release_events(5, failed);
    assert_cl(clReleaseCommandQueue(other));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(failure_spares_independent_commands_out_of_order)
{
    cl_command_queue queue = fixture_queue(OUT_OF_ORDER);
    cl_event good = fixture_user_event(), bad = fixture_user_event();
    cl_event spared = enqueue_marker(queue, good), before = enqueue_marker(queue, NULL);
    cl_event failed = enqueue_marker(queue, bad), after = enqueue_marker(queue, NULL);
    assert_cl(clSetUserEventStatus(bad, -1));
    assert_cl(clSetUserEventStatus(good, CL_COMPLETE));
    assert_cl(clFinish(queue));
    finish_event(spared);
    finish_event(before);
    assert_int_equal(fixture_status(after), INHERITED);
    release_events(4, (cl_event[]){good, bad, failed, after});
    assert_cl(clReleaseCommandQueue(queue));
}

static void *run_chain(void *gate_status)
{
    cl_int status = *(cl_int *)gate_status;
    cl_command_queue queue = fixture_queue(OUT_OF_ORDER);
    cl_event gate = fixture_user_event(), last = enqueue_marker(queue, gate);
    for (int i = 0; i < LONG_CHAIN; i++) {
        cl_event previous = last;
        clEnqueueMarkerWithWaitList(queue, 1, &previous, &last);
        clReleaseEvent(previous);
    }
    clSetUserEventStatus(gate, status);
    *(cl_int *)gate_status = clWaitForEvents(1, &last);
    release_events(2, (cl_event[]){gate, last});
    clReleaseCommandQueue(queue);
    return NULL;
}

TEST(a_long_chain_uses_no_stack)
{
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 128 << 10);
    for (cl_int status = CL_COMPLETE; status >= -1; status--) {
        pthread_t thread;
        cl_int result = status;
        assert_int_equal(pthread_create(&thread, &small_stack, run_chain, &result), 0);
        pthread_join(thread, NULL);
        assert_cl_error(result, status ? INHERITED : CL_SUCCESS);
    }
    pthread_attr_destroy(&small_stack);
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *slot)
{
    (void)event;
    atomic_store((atomic_int *)slot, status);
}

TEST(callbacks_have_run_when_a_wait_returns)
{
    for (cl_int outcome = CL_COMPLETE; outcome >= -1; outcome--) {
        atomic_int seen[] = {99, 99, 99};
        cl_event gate = fixture_user_event(), marker = enqueue_marker(fixture.queue, gate);
        for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
            assert_cl(clSetEventCallback(marker, status, note_status, &seen[status]));
        assert_int_equal(seen[CL_SUBMITTED], CL_SUBMITTED);
        assert_int_equal(seen[CL_RUNNING], 99);
        assert_cl(clSetUserEventStatus(gate, outcome));
        assert_cl(clFinish(fixture.queue));
        // A wait gives up on slow callbacks, so a loaded machine may need another.
        for (int tries = 0; tries < 100 && seen[CL_COMPLETE] == 99; tries++)
            assert_cl(clFinish(fixture.queue));
        assert_int_equal(seen[CL_RUNNING], outcome ? INHERITED : CL_RUNNING);
        assert_int_equal(seen[CL_COMPLETE], outcome ? INHERITED : CL_COMPLETE);
        release_events(2, (cl_event[]){gate, marker});
    }
}

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK take_host_lock(cl_event event, cl_int status, void *done)
{
    (void)event, (void)status;
    pthread_mutex_lock(&host_lock);
    pthread_mutex_unlock(&host_lock);
    count_up(done);
}

TEST(the_host_may_wait_holding_a_lock_that_its_callback_takes)
{
    atomic_int done = 0;
    cl_event gate = fixture_user_event(), marker = enqueue_marker(fixture.queue, gate);
    assert_cl(clSetEventCallback(marker, CL_COMPLETE, take_host_lock, &done));
    pthread_mutex_lock(&host_lock);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clFinish(fixture.queue));
    pthread_mutex_unlock(&host_lock);
    await_flag(&done);
    release_events(2, (cl_event[]){gate, marker});
}

static atomic_int relays, relay_ended;

static void CL_CALLBACK relay(cl_event event, cl_int status, void *data)
{
    (void)status;
    clReleaseEvent(event);
    if (++relays == LONG_CHAIN / 10) {
        relay_ended = 1;
        return;
    }
    cl_event next = enqueue_marker(fixture.queue, NULL);
    clFinish(fixture.queue);
    clSetEventCallback(next, CL_COMPLETE, relay, data);
}

TEST(callbacks_may_enqueue_wait_and_release_without_recursing)
{
    assert_cl(clSetEventCallback(enqueue_marker(fixture.queue, NULL), CL_COMPLETE, relay, NULL));
    await_flag(&relay_ended);
    assert_int_equal(relays, LONG_CHAIN / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_order_commands_wait_their_turn_and_progress_unattended),
        cmocka_unit_test(out_of_order_commands_pass_markers_but_not_barriers),
        cmocka_unit_test(a_call_that_does_not_block_never_runs_what_waits_for_the_host),
        cmocka_unit_test(failure_spreads_and_the_queue_stays_usable),
        cmocka_unit_test(failure_spares_independent_commands_out_of_order),
        cmocka_unit_test(a_long_chain_uses_no_stack),
        cmocka_unit_test(callbacks_have_run_when_a_wait_returns),
        cmocka_unit_test(the_host_may_wait_holding_a_lock_that_its_callback_takes),
        cmocka_unit_test(callbacks_may_enqueue_wait_and_release_without_recursing),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
