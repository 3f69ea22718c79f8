// cl_khr_semaphore.
#include "base/numbers.h"
#include "support/fixture.h"

static const cl_properties binary[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};

static cl_ulong payload(cl_semaphore_khr semaphore)
{
    cl_ulong value;
    assert_cl(EXTENSION(clGetSemaphoreInfoKHR)(semaphore, CL_SEMAPHORE_PAYLOAD_KHR, sizeof value,
                                               &value, NULL));
    return value;
}

// Holds a signal back with a user event that ends in `status`, and returns how the wait ends.
static cl_int wait_across_queues(bool wait_comes_first, cl_int status)
{
    cl_semaphore_khr semaphore =
        EXTENSION(clCreateSemaphoreWithPropertiesKHR)(fixture.context, binary, NULL);
    cl_command_queue other = fixture_queue(0);
    cl_event gate = fixture_user_event(), waited = NULL;
    if (wait_comes_first)
        assert_cl(
            EXTENSION(clEnqueueWaitSemaphoresKHR)(other, 1, &semaphore, NULL, 0, NULL, &waited));
    assert_cl(EXTENSION(clEnqueueSignalSemaphoresKHR)(fixture.queue, 1, &semaphore, NULL, 1, &gate,
                                                      NULL));
    if (!wait_comes_first)
        assert_cl(
            EXTENSION(clEnqueueWaitSemaphoresKHR)(other, 1, &semaphore, NULL, 0, NULL, &waited));
    assert_cl(EXTENSION(clReleaseSemaphoreKHR)(semaphore));
    assert_true(fixture_status(waited) > CL_RUNNING);

    assert_cl(clSetUserEventStatus(gate, status));
    assert_cl(clFinish(other));
    assert_cl(clFinish(fixture.queue));
    status = fixture_status(waited);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseEvent(waited));
    assert_cl(clReleaseCommandQueue(other));
    return status;
}

TEST(a_wait_shares_the_fate_of_its_signal_in_either_order)
{
    for (int first = 0; first < 2; first++) {
        assert_int_equal(wait_across_queues(first, CL_COMPLETE), CL_COMPLETE);
        assert_true(wait_across_queues(first, -1) < 0);
    }
}

TEST(a_wait_resets_the_semaphore)
{
    cl_semaphore_khr semaphore =
        EXTENSION(clCreateSemaphoreWithPropertiesKHR)(fixture.context, binary, NULL);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(payload(semaphore), 0);
        assert_cl(EXTENSION(clEnqueueSignalSemaphoresKHR)(fixture.queue, 1, &semaphore, NULL, 0,
                                                          NULL, NULL));
        assert_cl(clFinish(fixture.queue));
        assert_int_equal(payload(semaphore), 1);
        assert_cl(EXTENSION(clEnqueueWaitSemaphoresKHR)(fixture.queue, 1, &semaphore, NULL, 0, NULL,
                                                        NULL));
        assert_cl(clFinish(fixture.queue));
    }
    assert_cl(EXTENSION(clReleaseSemaphoreKHR)(semaphore));
}

TEST(bad_properties_get_their_codes)
{
    const cl_properties device = (cl_properties)fixture.device;
    const struct {
        cl_properties list[7];
        cl_int error;
    } cases[] = {
        {{0}, CL_INVALID_VALUE},
        {{CL_SEMAPHORE_TYPE_KHR, 99}, CL_INVALID_PROPERTY},
        {{binary[0], binary[1], binary[0], binary[1]}, CL_INVALID_PROPERTY},
        {{binary[0], binary[1], CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR}, CL_INVALID_DEVICE},
        {{binary[0], binary[1], CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, device, device},
         CL_INVALID_DEVICE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_int error;
        assert_null(
            EXTENSION(clCreateSemaphoreWithPropertiesKHR)(fixture.context, cases[i].list, &error));
        assert_cl_error(error, cases[i].error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_shares_the_fate_of_its_signal_in_either_order),
        cmocka_unit_test(a_wait_resets_the_semaphore),
        cmocka_unit_test(bad_properties_get_their_codes),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
