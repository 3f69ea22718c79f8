// The dispatch table, and the answers of the platform and the device.
#include "base/numbers.h"
#include "support/commands.h"

#include <CL/cl_icd.h>
#include <stdio.h>
#include <string.h>

// The last slot, which older headers lack.
static const size_t slot_of_3_1 =
    offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1;

TEST(no_dispatch_slot_is_null)
{
    void *const *slots = *(void *const **)fixture.platform;
    for (size_t i = 0; i <= slot_of_3_1; i++)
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
         query <= CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR;
         query++) {
        bool is_reserved = query == 0x105f;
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

TEST(the_device_has_what_opencl_3_1_requires)
{
    static const struct {
        cl_device_info query;
        const char *text;
    } rows[] = {
        {CL_DEVICE_VERSION, "OpenCL 3.1 "},
        {CL_DEVICE_IL_VERSION,
         "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_device_uuid"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_extended_bit_ops"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_integer_dot_product"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_spirv_queries"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_extended_types"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_rotate"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle "},
        {CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle_relative"},
        {CL_DEVICE_EXTENSIONS, "cl_khr_suggested_local_work_size"},
    };
    static char text[8192];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_cl(clGetDeviceInfo(fixture.device, rows[i].query, sizeof text, text, NULL));
        if (!strstr(text, rows[i].text))
            fail_msg("'%s' lacks '%s'", text, rows[i].text);
    }
    cl_version version;
    assert_cl(clGetPlatformInfo(fixture.platform, CL_PLATFORM_NUMERIC_VERSION, sizeof version,
                                &version, NULL));
    assert_int_equal(version, CL_MAKE_VERSION(3, 1, 0));
}

TEST(a_launch_follows_the_rules_of_opencl_3_1)
{
    cl_kernel kernel = fixture_kernel("kernel void k(global ulong *out, local int *none) {"
                                      "  if (get_global_id(0) == 0)"
                                      "    vstore3((ulong3)(__OPENCL_VERSION__, "
                                      "__OPENCL_C_VERSION__, get_local_size(0)), 0, out);"
                                      "}",
                                      "-cl-std=CL3.1", "k");
    cl_ulong out[3];
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, 0, NULL));

    __typeof__(clGetKernelSuggestedLocalWorkSize) *suggest =
        (*(void *const **)fixture.platform)[slot_of_3_1];
    assert_ptr_equal(suggest, EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR));
    size_t global = 6000, local = 0;
    assert_cl(suggest(fixture.queue, kernel, 1, NULL, &global, &local));
    assert_cl_error(suggest(fixture.queue, kernel, 1, NULL, &global, NULL), CL_INVALID_VALUE);
    assert_cl_error(suggest(fixture.queue, kernel, 1, NULL, NULL, &local),
                    CL_INVALID_GLOBAL_WORK_SIZE);
    assert_cl_error(clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &global, &(size_t){0}, 0,
                                           NULL, NULL),
                    CL_INVALID_WORK_GROUP_SIZE);

    fixture_run(kernel, global, 0);
    fixture_read(buffer, sizeof out, out);
    assert_memory_equal(out, ((cl_ulong[]){310, 310, local}), sizeof out);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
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
        cmocka_unit_test(the_device_has_what_opencl_3_1_requires),
        cmocka_unit_test(a_launch_follows_the_rules_of_opencl_3_1),
        cmocka_unit_test(profiling_times_lie_between_timer_readings),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
