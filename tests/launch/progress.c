// What programs assume about the order of groups: that the first starts first, and that as many as
// there are compute units run at once.
#include "support/child.h"
#include "support/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    LAUNCHES = 60,
    // A kernel that has waited this long gives up, so that a failure is not a hang.
    PATIENT_TURNS = 1 << 30,
};

static size_t compute_units(cl_device_id device)
{
    cl_uint units;
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return units;
}

static const char sum_source[] = "kernel void k(global uint *sum, global uint *bins) {\n"
                                 "    size_t i = get_global_id(0);\n"
                                 "    if (i == 0)\n"
                                 "        *sum = 0;\n"
                                 "    EXTRA;\n"
                                 "    atomic_inc(sum);\n"
                                 "}";

static void expect_whole_sums(const char *options, size_t group)
{
    const size_t items = 1 << 16;
    cl_kernel kernel = fixture_kernel(sum_source, options, "k");
    cl_mem buffers[] = {fixture_buffer(sizeof(cl_uint), NULL), fixture_buffer(4 * items, NULL)};
    fixture_set_buffers(kernel, 2, buffers);
    int wrong = 0;
    for (int launch = 0; launch < LAUNCHES; launch++) {
        cl_event done;
        assert_cl(
            clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &items, &group, 0, NULL, &done));
        // The leader is a worker or this thread, and its helpers are awake or asleep.
        if (launch % 3 == 0)
            assert_cl(poll_event(done));
        finish_event(done);
        cl_uint sum;
        fixture_read(buffers[0], sizeof sum, &sum);
        wrong += sum != items;
        if (launch % 2)
            usleep(1000);
    }
    assert_in_range(wrong, 0, LAUNCHES / 10);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
}

static void clear_and_add(void)
{
    fixture_open(NULL);
    expect_whole_sums("-DEXTRA=", 64);
    expect_whole_sums("-DEXTRA=bins[i]=get_group_id(0)", 2);
    expect_whole_sums("-DEXTRA=barrier(CLK_GLOBAL_MEM_FENCE)", 64);
    expect_whole_sums("-DEXTRA=atomic_inc(bins+i%7)", 64);
    fixture_close(NULL);
}

TEST(the_first_item_clears_a_sum_before_others_add_to_it)
{
    child_run(clear_and_add);
}

// Groups 0 to 3 read what the later groups overwrite.
static void sum_in_place(void)
{
    static const char source[] = "kernel void k(global uint *data) {\n"
                                 "    uint sum = work_group_reduce_add(data[get_global_id(0)]);\n"
                                 "    if (get_local_id(0) == 0)\n"
                                 "        data[get_group_id(0)] = sum;\n"
                                 "}";
    enum {
        GROUP = 512,
        GROUPS = 2048
    };
    setenv("WEFT_THREADS", "2", true);
    setenv("WEFT_CODE", "full", true);
    fixture_open(NULL);
    cl_kernel kernel = fixture_kernel(source, "-cl-std=CL3.0", "k");
    const size_t bytes = sizeof(cl_uint) * GROUP * GROUPS;
    cl_mem data = fixture_buffer(bytes, NULL);
    fixture_set_buffers(kernel, 1, &data);
    int wrong = 0;
    for (int launch = 0; launch < LAUNCHES; launch++) {
        cl_uint one = 1, sums[4];
        assert_cl(
            clEnqueueFillBuffer(fixture.queue, data, &one, sizeof one, 0, bytes, 0, NULL, NULL));
        fixture_run(kernel, (size_t)GROUP * GROUPS, GROUP);
        fixture_read(data, sizeof sums, sums);
        wrong += sums[0] + sums[1] + sums[2] + sums[3] != 4 * GROUP;
    }
    assert_in_range(wrong, 0, LAUNCHES / 10);
    clReleaseMemObject(data);
    clReleaseKernel(kernel);
    fixture_close(NULL);
}

TEST(the_first_groups_read_their_input_before_later_ones_write_over_it)
{
    child_run(sum_in_place);
}

// The first item of each group counts itself in, and waits for the rest. state[1] counts those
// that saw them all.
static const char meet_source[] = "kernel void k(global int *state, int groups, int size) {\n"
                                  "    if (FIRST) {\n"
                                  "        atomic_inc(state);\n"
                                  "        int turns = 0;\n"
                                  "        while (POLL < groups && ++turns < PATIENT_TURNS)\n"
                                  "            BETWEEN;\n"
                                  "        atomic_add(state + 1, turns < PATIENT_TURNS);\n"
                                  "    }\n"
                                  "    AFTER;\n"
                                  "}";

typedef struct meeting {
    const char *first, *poll, *between, *after;
    size_t size;        // of a group
    unsigned dimension; // along which the groups lie
} meeting;

static const meeting meetings[] = {
    {"get_local_id(0)==0", "atomic_add(state,0)", "", "barrier(CLK_GLOBAL_MEM_FENCE)", 64, 0},
    {"get_global_id(0)%size==0", "*(volatile global int*)state", "", "", 4, 0}, // ignores groups
    {"get_local_id(0)==0", "atomic_load((global atomic_int*)state)", "", "", 2, 0}, // merges them
    {"1", "atomic_or(state,0)", "", "", 1, 0},
    {"get_global_id(0)==0", "*state", "mem_fence(CLK_GLOBAL_MEM_FENCE)", "", 8, 1},
};

static cl_kernel build_meeting(cl_context context, const meeting *kind)
{
    char options[512];
    snprintf(options, sizeof options,
             "-cl-std=CL3.0 -DFIRST=%s \"-DPOLL=%s\" -DBETWEEN=%s -DAFTER=%s -DPATIENT_TURNS=%d",
             kind->first, kind->poll, kind->between, kind->after, PATIENT_TURNS);
    cl_program program =
        clCreateProgramWithSource(context, 1, &(const char *){meet_source}, NULL, NULL);
    assert_cl(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clReleaseProgram(program);
    return kernel;
}

// With `awaited` zero, no group waits, and the kernel looks short.
static cl_mem enqueue_meeting(cl_command_queue queue, cl_kernel kernel, const meeting *kind,
                              size_t groups, cl_int awaited)
{
    cl_context context;
    clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    cl_mem state = clCreateBuffer(context, 0, 2 * sizeof(cl_int), NULL, NULL);
    fixture_set_buffers(kernel, 1, &state);
    assert_cl(clSetKernelArg(kernel, 1, sizeof awaited, &awaited));
    assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){kind->size}));
    size_t local[] = {kind->size, 1}, global[] = {kind->size, 1};
    global[kind->dimension] *= groups;
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, kind->dimension + 1, NULL, global, local, 0,
                                     NULL, NULL));
    return state;
}

static void expect_met(cl_command_queue queue, cl_mem state, size_t groups)
{
    cl_int counts[2];
    assert_cl(clFinish(queue));
    assert_cl(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL));
    assert_int_equal(counts[1], groups);
    clReleaseMemObject(state);
}

static void meet_in_every_way(void)
{
    fixture_open(NULL);
    size_t units = compute_units(fixture.device);
    for (const meeting *kind = meetings; kind < meetings + COUNT_OF(meetings); kind++) {
        cl_kernel kernel = build_meeting(fixture.context, kind);
        for (int launch = 0; launch < LAUNCHES; launch++) {
            cl_int awaited = launch % 4 == 3 ? units : 0;
            if (launch % 8 == 7)
                usleep(1000);
            expect_met(fixture.queue, enqueue_meeting(fixture.queue, kernel, kind, units, awaited),
                       units);
        }
        clReleaseKernel(kernel);
    }
    fixture_close(NULL);
}

static void meet_in_quick_code(void)
{
    setenv("WEFT_CODE", "quick", 1);
    meet_in_every_way();
}

static void meet_in_full_code(void)
{
    setenv("WEFT_CODE", "full", 1);
    meet_in_every_way();
}

TEST(a_group_for_each_compute_unit_may_wait_for_the_others)
{
    child_run(meet_in_quick_code);
    child_run(meet_in_full_code);
}

// All workers but one are stuck in other commands, and several launches compete for that one.
static void meet_on_a_busy_device(cl_device_id device)
{
    size_t units = compute_units(device);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queues[2];
    for (int i = 0; i < 2; i++)
        queues[i] =
            clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    atomic_int go = 0;
    for (size_t i = 1; i < units; i++)
        clReleaseEvent(enqueue_call(queues[0], await_flag, &go, NULL));
    cl_kernel kernel = build_meeting(context, meetings);
    cl_mem states[8];
    for (size_t i = 0; i < COUNT_OF(states); i++)
        states[i] = enqueue_meeting(queues[1], kernel, meetings, units, units);
    for (size_t i = 0; i < COUNT_OF(states); i++)
        expect_met(queues[1], states[i], units);
    go = 1;
    for (int i = 0; i < 2; i++) {
        assert_cl(clFinish(queues[i]));
        clReleaseCommandQueue(queues[i]);
    }
    clReleaseKernel(kernel);
    clReleaseContext(context);
}

static void meet_on_busy_devices(void)
{
    fixture_open(NULL);
    meet_on_a_busy_device(fixture.device);
    cl_device_partition_property all[] = {CL_DEVICE_PARTITION_BY_COUNTS,
                                          compute_units(fixture.device), 0, 0};
    cl_device_id part;
    if (all[1] > 1) {
        assert_cl(clCreateSubDevices(fixture.device, all, 1, &part, NULL));
        meet_on_a_busy_device(part);
        clReleaseDevice(part);
    }
    fixture_close(NULL);
}

TEST(groups_meet_whatever_else_the_workers_are_doing)
{
    child_run(meet_on_busy_devices);
}

int main(void)
{
    unsetenv("WEFT_EXECUTOR"); // the reference executor runs one group after another
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_item_clears_a_sum_before_others_add_to_it),
        cmocka_unit_test(the_first_groups_read_their_input_before_later_ones_write_over_it),
        cmocka_unit_test(a_group_for_each_compute_unit_may_wait_for_the_others),
        cmocka_unit_test(groups_meet_whatever_else_the_workers_are_doing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
