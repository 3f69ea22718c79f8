// WEFT_CHECK=race: each way in which the host orders commands, and each in which it writes memory.
// tests/checker/cases/ has the wording of the reports.
#include "base/numbers.h"
#include "support/capture.h"
#include "support/fixture.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SIDE = 16,
    BYTES = SIDE * SIDE,
};

static const char zeros[BYTES];
static const size_t corner[3];

// Order

static cl_event fill(cl_command_queue queue, cl_mem buffer, cl_event awaited)
{
    cl_event done;
    assert_cl(clEnqueueFillBuffer(queue, buffer, zeros, 1, 0, BYTES, awaited != NULL,
                                  awaited ? &awaited : NULL, &done));
    return done;
}

// Returns whether the command was reported.
static bool ends_badly(cl_event event)
{
    bool failed = clWaitForEvents(1, &event) != CL_SUCCESS;
    assert_cl(clReleaseEvent(event));
    return failed;
}

typedef void ordering(cl_event first, cl_command_queue other);

static void by_nothing(cl_event first, cl_command_queue other)
{
    (void)first;
    assert_cl(clFlush(fixture.queue));
    assert_cl(clFinish(other));
}

static void by_finishing(cl_event first, cl_command_queue other)
{
    (void)first, (void)other;
    assert_cl(clFinish(fixture.queue));
}

static void by_polling(cl_event first, cl_command_queue other)
{
    (void)other;
    while (fixture_status(first) != CL_COMPLETE)
        sched_yield();
}

static void by_a_later_blocking_read(cl_event first, cl_command_queue other)
{
    (void)first, (void)other;
    cl_mem unrelated = fixture_buffer(1, zeros);
    fixture_read(unrelated, 1, &(char){0});
    assert_cl(clReleaseMemObject(unrelated));
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    atomic_store((atomic_bool *)flag, true);
}

static void by_a_callback(cl_event first, cl_command_queue other)
{
    (void)other;
    atomic_bool is_called = false;
    assert_cl(clSetEventCallback(first, CL_COMPLETE, raise_flag, &is_called));
    while (!is_called)
        sched_yield();
}

// Far more commands than the checker remembers lie between.
static void by_a_long_chain(cl_event first, cl_command_queue other)
{
    (void)first;
    for (int i = 0; i < 3000; i++)
        assert_cl(clEnqueueMarkerWithWaitList(fixture.queue, 0, NULL, NULL));
    cl_event last;
    assert_cl(clEnqueueMarkerWithWaitList(fixture.queue, 0, NULL, &last));
    assert_cl(clEnqueueBarrierWithWaitList(other, 1, &last, NULL));
    assert_cl(clReleaseEvent(last));
}

static void by_a_semaphore(cl_event first, cl_command_queue other)
{
    (void)first;
    const cl_semaphore_properties_khr properties[] = {CL_SEMAPHORE_TYPE_KHR,
                                                      CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    cl_semaphore_khr semaphore =
        EXTENSION(clCreateSemaphoreWithPropertiesKHR)(fixture.context, properties, NULL);
    assert_cl(EXTENSION(clEnqueueWaitSemaphoresKHR)(other, 1, &semaphore, NULL, 0, NULL, NULL));
    assert_cl(
        EXTENSION(clEnqueueSignalSemaphoresKHR)(fixture.queue, 1, &semaphore, NULL, 0, NULL, NULL));
    assert_cl(EXTENSION(clReleaseSemaphoreKHR)(semaphore));
}

static bool is_reported(ordering *order)
{
    cl_command_queue other = fixture_queue(0);
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    capture_begin(STDERR_FILENO);
    cl_event first = fill(fixture.queue, buffer, NULL);
    order(first, other);
    bool failed = ends_badly(fill(other, buffer, NULL));
    failed |= ends_badly(first);
    capture_end();
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(other));
    return failed;
}

TEST(whatever_tells_the_host_orders_later_commands)
{
    assert_true(is_reported(by_nothing));
    assert_false(is_reported(by_finishing));
    assert_false(is_reported(by_polling));
    assert_false(is_reported(by_a_later_blocking_read));
    assert_false(is_reported(by_a_callback));
    assert_false(is_reported(by_a_long_chain));
    assert_false(is_reported(by_a_semaphore));
}

// The command that is enqueued first runs last.
TEST(a_user_event_passes_on_only_what_the_host_has_seen)
{
    cl_command_queue other = fixture_queue(0);
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    for (int has_seen = 0; has_seen < 2; has_seen++) {
        cl_event gate = fixture_user_event();
        capture_begin(STDERR_FILENO);
        cl_event held = fill(other, buffer, gate), loose = fill(fixture.queue, buffer, NULL);
        if (has_seen)
            assert_cl(clWaitForEvents(1, &loose));
        assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
        bool failed = ends_badly(held);
        failed |= ends_badly(loose);
        capture_end();
        assert_int_equal(failed, !has_seen);
        assert_cl(clReleaseEvent(gate));
    }
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(other));
}

TEST(a_new_buffer_has_no_past_wherever_it_lies)
{
    cl_command_queue queues[] = {fixture.queue, fixture_queue(0)};
    cl_event done[20];
    for (size_t i = 0; i < COUNT_OF(done); i++) {
        cl_mem buffer = fixture_buffer(BYTES, NULL);
        done[i] = fill(queues[i % 2], buffer, NULL);
        assert_cl(clReleaseMemObject(buffer));
    }
    for (size_t i = 0; i < COUNT_OF(done); i++)
        assert_false(ends_badly(done[i]));
    assert_cl(clReleaseCommandQueue(queues[1]));
}

// Writes `width` columns from `left`, in all rows.
static cl_event write_columns(cl_command_queue queue, cl_mem buffer, size_t left, size_t width)
{
    cl_event done;
    assert_cl(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, (size_t[]){left, 0, 0}, corner,
                                       (size_t[]){width, SIDE, 1}, SIDE, 0, SIDE, 0, zeros, 0, NULL,
                                       &done));
    return done;
}

TEST(rectangles_meet_only_in_their_own_columns)
{
    cl_command_queue loose = fixture_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    for (size_t overlap = 0; overlap < 2; overlap++) {
        capture_begin(STDERR_FILENO);
        cl_event left = write_columns(loose, buffer, 0, 5 + overlap);
        bool failed = ends_badly(write_columns(loose, buffer, 5, SIDE - 5));
        failed |= ends_badly(left);
        const char *report = capture_end();
        assert_int_equal(failed, overlap);
        assert_int_equal(strstr(report, "16 bytes from offset 5 of a buffer") != NULL, overlap);
    }
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(loose));
}

// Contents

// Returns whether a kernel that uses every byte is reported. Releases the buffer.
static bool is_unwritten(cl_mem buffer)
{
    cl_kernel kernel =
        fixture_kernel("kernel void k(global char *p) { p[get_global_id(0)]++; }", NULL, "k");
    fixture_set_buffers(kernel, 1, &buffer);
    cl_event done;
    capture_begin(STDERR_FILENO);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &(size_t){BYTES}, NULL, 0,
                                     NULL, &done));
    bool failed = ends_badly(done);
    capture_end();
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
    return failed;
}

static cl_mem with_columns(size_t width)
{
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    assert_false(ends_badly(write_columns(fixture.queue, buffer, 0, width)));
    return buffer;
}

static cl_mem mapped(cl_map_flags flags)
{
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    void *pointer =
        clEnqueueMapBuffer(fixture.queue, buffer, CL_TRUE, flags, 0, BYTES, 0, NULL, NULL, NULL);
    assert_cl(clEnqueueUnmapMemObject(fixture.queue, buffer, pointer, 0, NULL, NULL));
    return buffer;
}

static cl_mem copied_from_image(size_t filled_rows)
{
    cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    cl_mem image = clCreateImage(fixture.context, 0, &format, &shape, NULL, NULL);
    cl_mem buffer = fixture_buffer(BYTES, zeros);
    assert_cl(clEnqueueFillImage(fixture.queue, image, (cl_uint[4]){0}, corner,
                                 (size_t[]){SIDE, filled_rows, 1}, 0, NULL, NULL));
    assert_cl(clEnqueueCopyImageToBuffer(fixture.queue, image, buffer, corner,
                                         (size_t[]){SIDE, SIDE, 1}, 0, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(image));
    return buffer;
}

static void CL_CALLBACK clear(void *arguments)
{
    memset(*(void **)arguments, 0, BYTES);
}

static cl_mem given_to_a_native_kernel(void)
{
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    assert_cl(clEnqueueNativeKernel(fixture.queue, clear, &buffer, sizeof(cl_mem), 1, &buffer,
                                    &(const void *){&buffer}, 0, NULL, NULL));
    return buffer;
}

TEST(a_buffer_is_written_by_exactly_what_writes_it)
{
    static char own[BYTES];
    assert_true(is_unwritten(fixture_buffer(BYTES, NULL)));
    assert_false(is_unwritten(fixture_buffer(BYTES, zeros)));
    assert_false(
        is_unwritten(clCreateBuffer(fixture.context, CL_MEM_USE_HOST_PTR, BYTES, own, NULL)));
    assert_true(is_unwritten(with_columns(SIDE - 1)));
    assert_false(is_unwritten(with_columns(SIDE)));
    assert_true(is_unwritten(mapped(CL_MAP_READ)));
    assert_false(is_unwritten(mapped(CL_MAP_WRITE)));
    assert_false(is_unwritten(mapped(CL_MAP_WRITE_INVALIDATE_REGION)));
    assert_true(is_unwritten(copied_from_image(SIDE - 1)));
    assert_false(is_unwritten(copied_from_image(SIDE)));
    assert_false(is_unwritten(given_to_a_native_kernel()));
}

TEST(a_cancelled_command_sets_off_no_report)
{
    cl_mem buffer = fixture_buffer(BYTES, NULL);
    cl_event gate = fixture_user_event(), cancelled = fill(fixture.queue, buffer, gate);
    assert_cl(clSetUserEventStatus(gate, -1));
    assert_true(ends_badly(cancelled));
    assert_false(is_unwritten(buffer));
    assert_cl(clReleaseEvent(gate));
}

TEST(memory_of_the_device_is_unwritten_until_a_command_fills_it)
{
    cl_kernel kernel = fixture_kernel(
        "kernel void k(ulong p) { ((global char *)p)[8 + get_global_id(0)]++; }", NULL, "k");
    void *memory =
        EXTENSION(clDeviceMemAllocINTEL)(fixture.context, fixture.device, NULL, BYTES, 0, NULL);
    assert_cl(clSetKernelArg(kernel, 0, sizeof memory, &memory));
    assert_cl(EXTENSION(clEnqueueMemFillINTEL)(fixture.queue, memory, zeros, 1, 12, 0, NULL, NULL));
    for (size_t items = 4; items <= 5; items++) {
        cl_event done;
        capture_begin(STDERR_FILENO);
        assert_cl(
            clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &items, NULL, 0, NULL, &done));
        assert_int_equal(ends_badly(done), items == 5);
        const char *named = strstr(capture_end(), "offset 12 of a USM allocation of 256 bytes");
        assert_int_equal(named != NULL, items == 5);
    }
    assert_cl(EXTENSION(clMemFreeINTEL)(fixture.context, memory));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_CHECK", "race", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_tells_the_host_orders_later_commands),
        cmocka_unit_test(a_user_event_passes_on_only_what_the_host_has_seen),
        cmocka_unit_test(a_new_buffer_has_no_past_wherever_it_lies),
        cmocka_unit_test(rectangles_meet_only_in_their_own_columns),
        cmocka_unit_test(a_buffer_is_written_by_exactly_what_writes_it),
        cmocka_unit_test(a_cancelled_command_sets_off_no_report),
        cmocka_unit_test(memory_of_the_device_is_unwritten_until_a_command_fills_it),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
