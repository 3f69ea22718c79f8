// cl_khr_command_buffer and cl_khr_command_buffer_mutable_dispatch.
#include "support/fixture.h"
#include "weft/command_buffer.h"

#include <string.h>

// The system's headers may have other revisions of these two.
typedef cl_int fill_function(cl_command_buffer_khr, cl_command_queue, const cl_properties *, cl_mem,
                             const void *, size_t, size_t, size_t, cl_uint,
                             const cl_sync_point_khr *, cl_sync_point_khr *,
                             cl_mutable_command_khr *);
typedef cl_int update_function(cl_command_buffer_khr, cl_uint, const cl_uint *, const void **);

#define FILL                                                                     \
    ((fill_function *)clGetExtensionFunctionAddressForPlatform(fixture.platform, \
                                                               "clCommandFillBufferKHR"))
#define UPDATE                                                                     \
    ((update_function *)clGetExtensionFunctionAddressForPlatform(fixture.platform, \
                                                                 "clUpdateMutableCommandsKHR"))

enum {
    ITEMS = 100
};

static const char source[] = "kernel void k(global int *out, int digit) { out[get_global_id(0)] = "
                             "out[get_global_id(0)] * 10 + digit; }";

static cl_command_buffer_khr create(cl_command_buffer_flags_khr flags)
{
    const cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    cl_int error;
    cl_command_buffer_khr buffer =
        EXTENSION(clCreateCommandBufferKHR)(1, &fixture.queue, properties, &error);
    assert_cl(error);
    return buffer;
}

static cl_int record_launch(cl_command_buffer_khr buffer, cl_kernel kernel,
                            cl_mutable_command_khr *handle)
{
    return EXTENSION(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, 1, NULL,
                                                &(size_t){ITEMS}, NULL, 0, NULL, NULL, handle);
}

static cl_int replay(cl_command_buffer_khr buffer, cl_event gate)
{
    return EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, gate != NULL, gate ? &gate : NULL,
                                                NULL);
}

static void assert_ends(cl_mem memory, cl_int first, cl_int last)
{
    cl_int out[ITEMS];
    fixture_read(memory, sizeof out, out);
    assert_int_equal(out[0], first);
    assert_int_equal(out[ITEMS - 1], last);
}

TEST(each_replay_runs_the_kernels_that_a_step_enqueues)
{
    const cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
                                                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                             0};
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(fixture.context, fixture.device, on_device, NULL);
    cl_kernel kernel =
        fixture_kernel("kernel void k(global int *out) {"
                       "  size_t i = get_global_id(0);"
                       "  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, "
                       "ndrange_1D(1), ^{ out[i] += i + 1; });"
                       "}",
                       "-cl-std=CL3.0", "k");
    cl_mem memory = fixture_buffer(ITEMS * sizeof(cl_int), NULL);
    cl_command_buffer_khr buffer = create(0);
    fixture_set_buffers(kernel, 1, &memory);
    assert_cl(record_launch(buffer, kernel, NULL));
    assert_cl(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    for (cl_int replays = 1; replays <= 2; replays++) {
        assert_cl(replay(buffer, NULL));
        assert_ends(memory, replays, replays * ITEMS);
    }
    assert_cl(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    assert_cl(clReleaseMemObject(memory));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseCommandQueue(queue));
}

TEST(steps_replay_in_order_with_the_arguments_of_their_recording)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_mem memory = fixture_buffer(ITEMS * sizeof(cl_int), NULL);
    cl_command_buffer_khr buffer = create(0);
    assert_cl(FILL(buffer, NULL, NULL, memory, &(cl_int){7}, 4, 0, 4, 0, NULL, NULL, NULL));
    fixture_set_buffers(kernel, 1, &memory);
    for (cl_int digit = 1; digit <= 2; digit++) {
        assert_cl(clSetKernelArg(kernel, 1, sizeof digit, &digit));
        assert_cl(record_launch(buffer, kernel, NULL));
    }
    assert_cl(clReleaseKernel(kernel));
    assert_cl_error(replay(buffer, NULL), CL_INVALID_OPERATION);
    assert_cl(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    assert_ends(memory, 0, 0);

    assert_cl(replay(buffer, NULL));
    assert_ends(memory, 712, 12);
    cl_event gate = fixture_user_event();
    assert_cl(replay(buffer, NULL));
    assert_cl(replay(buffer, gate));
    assert_cl(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ends(memory, 712, 121212);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseMemObject(memory));
}

TEST(recording_is_checked_as_enqueueing_is)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_mem memory = fixture_buffer(8, NULL);
    cl_command_buffer_khr buffer = create(0);
    const cl_int zero = 0;
    cl_sync_point_khr point = 1;
    assert_cl_error(record_launch(buffer, kernel, NULL), CL_INVALID_KERNEL_ARGS);
    assert_cl_error(record_launch((cl_command_buffer_khr)memory, kernel, NULL),
                    CL_INVALID_COMMAND_BUFFER_KHR);
    assert_cl_error(FILL(buffer, NULL, NULL, memory, &zero, 4, 4, 8, 0, NULL, NULL, NULL),
                    CL_INVALID_VALUE);
    assert_cl_error(FILL(buffer, fixture.queue, NULL, memory, &zero, 4, 0, 8, 0, NULL, NULL, NULL),
                    CL_INVALID_COMMAND_QUEUE);
    assert_cl_error(FILL(buffer, NULL, NULL, memory, &zero, 4, 0, 8, 1, &point, NULL, NULL),
                    CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    assert_cl(FILL(buffer, NULL, NULL, memory, &zero, 4, 0, 8, 0, NULL, &point, NULL));
    assert_cl(FILL(buffer, NULL, NULL, memory, &zero, 4, 0, 8, 1, &point, NULL, NULL));
    assert_cl(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    assert_cl_error(FILL(buffer, NULL, NULL, memory, &zero, 4, 0, 8, 0, NULL, NULL, NULL),
                    CL_INVALID_OPERATION);
    assert_cl_error(UPDATE(buffer, 0, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    assert_cl(clReleaseMemObject(memory));
    assert_cl(clReleaseKernel(kernel));
}

TEST(updates_are_whole_and_affect_only_later_replays)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_mem memory = fixture_buffer(ITEMS * sizeof(cl_int), NULL);
    cl_command_buffer_khr buffer =
        create(CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    cl_int digit = 1;
    weft_dispatch_config good = {
        .num_args = 1, .arg_list = &(cl_mutable_dispatch_arg_khr){1, sizeof digit, &digit}};
    fixture_set_buffers(kernel, 1, &memory);
    assert_cl(record_launch(buffer, kernel, &good.command));
    assert_cl(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    assert_cl_error(replay(buffer, NULL), CL_INVALID_OPERATION);

    weft_dispatch_config bad = good;
    bad.arg_list = &(cl_mutable_dispatch_arg_khr){1, 1, &digit};
    const cl_uint types[] = {WEFT_DISPATCH_CONFIG_TYPE, WEFT_DISPATCH_CONFIG_TYPE};
    const void *configs[] = {&good, &bad};
    cl_event gate = fixture_user_event();
    assert_cl(UPDATE(buffer, 1, types, configs));
    assert_cl(replay(buffer, gate));
    digit = 2;
    good.global_work_size = &(size_t){1};
    assert_cl_error(UPDATE(buffer, 2, types, configs), CL_INVALID_ARG_SIZE);
    assert_cl(replay(buffer, NULL));
    assert_cl(UPDATE(buffer, 1, types, configs));
    assert_cl(replay(buffer, NULL));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ends(memory, 112, 11);

    assert_cl(clReleaseEvent(gate));
    assert_cl(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    assert_cl(clReleaseMemObject(memory));
    assert_cl(clReleaseKernel(kernel));
}

static void assert_reported(const char *words)
{
    if (!strstr(fixture_last_error(), words))
        fail_msg("'%s' lacks '%s'", fixture_last_error(), words);
}

TEST(errors_name_the_call_that_the_application_made)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_mem memory = fixture_buffer(8, NULL);
    cl_command_buffer_khr buffer = create(CL_COMMAND_BUFFER_MUTABLE_KHR);
    FILL(buffer, NULL, NULL, memory, NULL, 4, 0, 8, 0, NULL, NULL, NULL);
    assert_reported("clCommandFillBufferKHR: pattern is NULL");
    FILL(buffer, NULL, NULL, memory, source, 4, 0, 8, 1, NULL, NULL, NULL);
    assert_reported("(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)");
    assert_cl(FILL(buffer, NULL, NULL, memory, source, 4, 0, 8, 0, NULL, NULL, NULL));
    clEnqueueFillBuffer(fixture.queue, memory, NULL, 4, 0, 8, 0, NULL, NULL);
    assert_reported("clEnqueueFillBuffer: pattern is NULL");

    weft_dispatch_config config = {.num_svm_args = 1,
                                   .arg_svm_list = &(cl_mutable_dispatch_arg_khr){.arg_index = 1}};
    assert_cl(record_launch(buffer, kernel, &config.command));
    assert_cl(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    UPDATE(buffer, 1, &(cl_uint){WEFT_DISPATCH_CONFIG_TYPE}, (const void *[]){&config});
    assert_reported("clUpdateMutableCommandsKHR: argument 1 of k");
    assert_cl(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    assert_cl(clReleaseMemObject(memory));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_replay_runs_the_kernels_that_a_step_enqueues),
        cmocka_unit_test(steps_replay_in_order_with_the_arguments_of_their_recording),
        cmocka_unit_test(recording_is_checked_as_enqueueing_is),
        cmocka_unit_test(updates_are_whole_and_affect_only_later_replays),
        cmocka_unit_test(errors_name_the_call_that_the_application_made),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
