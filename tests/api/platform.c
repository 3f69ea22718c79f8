// The dispatch table, and the answers of the platform and the device.
#include "support/commands.h"

#include <CL/cl_icd.h>
#include <stdio.h>
#include <string.h>

TEST(no_dispatch_slot_is_null)
{
    void *const *slots = *(void *const **)fixture.platform;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *slots; i++)
        assert_non_null(slots[i]);

    cl_int error;
    assert_null(clCreateFromGLTexture(fixture.context, 0, 0, 0, 0, &error));
    assert_cl_error(error, CL_INVALID_OPERATION);
    // Older loaders go through a slot that cl_khr_icd 2.0 would fill with a tag.
    assert_non_null(EXTENSION(clIcdSetPlatformDispatchDataKHR));
    assert_cl(clUnloadCompiler());
}

TEST(every_core_device_query_has_an_answer)
{
    for (cl_device_info query = CL_DEVICE_TYPE;
         query <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; query++) {
        bool is_reserved = query == 0x105f || (query > 0x106a && query < 0x106f);
        size_t size;
        if (!is_reserved && clGetDeviceInfo(fixture.device, query, 0, NULL, &size) != CL_SUCCESS)
            fail_msg("query 0x%x has no answer", query);
    }
}

TEST(both_lists_of_extensions_agree)
{
    static char names[8192], joined[8192];
    static cl_name_version versions[128];
    size_t size, length = 0;
    assert_cl(clGetDeviceInfo(fixture.device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
    assert_cl(clGetDeviceInfo(fixture.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof versions,
                              versions, &size));
    for (size_t i = 0; i < size / sizeof *versions; i++)
        length += snprintf(joined + length, sizeof joined - length, " %s", versions[i].name);
    assert_string_equal(names, joined + 1);
    assert_non_null(strstr(names, "cl_khr_icd"));
}

TEST(profiling_times_lie_between_timer_readings)
{
    cl_command_queue queue = fixture_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_ulong before, host, after;
    atomic_int calls = 0;
    assert_cl(clGetDeviceAndHostTimer(fixture.device, &before, &host));
    cl_event event = enqueue_call(queue, count_up, &calls, NULL);
    assert_cl(clFinish(queue));
    assert_cl(clGetHostTimer(fixture.device, &after));

    for (cl_profiling_info stage = CL_PROFILING_COMMAND_QUEUED;
         stage <= CL_PROFILING_COMMAND_COMPLETE; stage++) {
        cl_ulong time;
        assert_cl(clGetEventProfilingInfo(event, stage, sizeof time, &time, NULL));
        assert_in_range(time, before, after);
        before = time;
    }
    finish_event(event);
    assert_cl(clReleaseCommandQueue(queue));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_dispatch_slot_is_null),
        cmocka_unit_test(every_core_device_query_has_an_answer),
        cmocka_unit_test(both_lists_of_extensions_agree),
        cmocka_unit_test(profiling_times_lie_between_timer_readings),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
