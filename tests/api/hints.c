// What contexts and queues may be asked for beyond the core: zeroed memory, priority and throttle.
#include "base/numbers.h"
#include "support/fixture.h"

#include <stdatomic.h>
#include <unistd.h>

// Each group reads its memory and then soils it for the next.
static const char soils_memory[] =
    "kernel void run(global int *out, local int *given, int shift) {\n"
    "    local int own[64];\n"
    "    int mine[64], i = get_local_id(0), at = i ^ shift;\n"
    "    global int *seen = out + 2 * get_global_id(0);\n"
    "    seen[0] = own[at] | given[at];\n"
    "    mine[shift] = 0;\n"
    "    seen[1] = mine[at];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    own[i] = given[i] = 1;\n"
    "    for (int k = 0; k < 64; k++) mine[k ^ shift] = k + 1;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (mine[shift * 2] + own[at] + given[at] == 0) seen[0] = -1;\n"
    "}\n";

static void run_and_count(cl_program program, int nonzero[2])
{
    enum {
        ITEMS = 64 * 64
    };
    static cl_int out[ITEMS][2];
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "run", NULL);
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, 64 * sizeof(cl_int), NULL));
    assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){5}));
    fixture_run(kernel, ITEMS, 64);
    fixture_read(buffer, sizeof out, out);
    for (int kind = 0; kind < 2; kind++) {
        nonzero[kind] = 0;
        for (int i = 0; i < ITEMS; i++)
            nonzero[kind] += out[i][kind] != 0;
    }
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

static cl_context context_that_zeroes(cl_context_properties kinds, cl_int *error)
{
    return clCreateContext((cl_context_properties[]){CL_CONTEXT_MEMORY_INITIALIZE_KHR, kinds, 0}, 1,
                           &fixture.device, NULL, NULL, error);
}

TEST(memory_starts_as_zeros_even_in_a_binary_from_another_context)
{
    static unsigned char binary[1 << 16];
    unsigned char *start = binary;
    size_t size;
    int nonzero[2];
    cl_program plain = fixture_program(soils_memory, NULL);
    assert_cl(clGetProgramInfo(plain, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    assert_in_range(size, 1, sizeof binary);
    assert_cl(clGetProgramInfo(plain, CL_PROGRAM_BINARIES, sizeof start, &start, NULL));
    run_and_count(plain, nonzero);
    assert_true(nonzero[0] > 0 && nonzero[1] > 0);

    struct fixture usual = fixture;
    fixture.context = context_that_zeroes(
        CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR | CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR, NULL);
    fixture.queue = fixture_queue(0);
    cl_program programs[] = {
        clCreateProgramWithSource(fixture.context, 1, (const char *[]){soils_memory}, NULL, NULL),
        clCreateProgramWithBinary(fixture.context, 1, &fixture.device, &size,
                                  (const unsigned char *[]){binary}, NULL, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        run_and_count(programs[i], nonzero);
        assert_int_equal(nonzero[0], 0);
        assert_int_equal(nonzero[1], 0);
    }
    assert_cl(clReleaseCommandQueue(fixture.queue));
    assert_cl(clReleaseContext(fixture.context));
    fixture = usual;

    cl_int error;
    assert_null(context_that_zeroes(4, &error));
    assert_cl_error(error, CL_INVALID_PROPERTY);
}

static cl_command_queue queue_with(cl_queue_properties name, cl_queue_properties value,
                                   cl_int *error)
{
    return clCreateCommandQueueWithProperties(fixture.context, fixture.device,
                                              (cl_queue_properties[]){name, value, 0}, error);
}

static cl_uint device_number(cl_device_info name)
{
    cl_uint number;
    assert_cl(clGetDeviceInfo(fixture.device, name, sizeof number, &number, NULL));
    return number;
}

static atomic_uint holding, released, finished;
static int order[3];

static void CL_CALLBACK hold_a_worker(void *arguments)
{
    (void)arguments;
    for (unsigned place = holding++; released <= place;)
        usleep(100);
}

static void CL_CALLBACK take_a_turn(void *arguments)
{
    static unsigned turn;
    order[turn++] = *(int *)arguments;
    finished++;
}

// All workers are held while the commands gather, and then one is let go.
TEST(a_free_worker_takes_the_most_urgent_command)
{
    static const int priorities[] = {CL_QUEUE_PRIORITY_LOW_KHR, CL_QUEUE_PRIORITY_MED_KHR,
                                     CL_QUEUE_PRIORITY_HIGH_KHR};
    cl_uint workers = device_number(CL_DEVICE_MAX_COMPUTE_UNITS);
    cl_command_queue holder = fixture_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), queues[3];
    for (cl_uint i = 0; i < workers; i++)
        assert_cl(
            clEnqueueNativeKernel(holder, hold_a_worker, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    while (holding < workers)
        usleep(100);
    for (int i = 0; i < 3; i++) {
        queues[i] = queue_with(CL_QUEUE_PRIORITY_KHR, priorities[i], NULL);
        assert_cl(clEnqueueNativeKernel(queues[i], take_a_turn, (void *)&priorities[i], sizeof(int),
                                        0, NULL, NULL, 0, NULL, NULL));
    }
    released = 1;
    while (finished < 3)
        usleep(100);
    released = workers;
    assert_cl(clFinish(holder));
    assert_cl(clReleaseCommandQueue(holder));
    for (int i = 0; i < 3; i++) {
        assert_int_equal(order[i], priorities[2 - i]);
        assert_cl(clReleaseCommandQueue(queues[i]));
    }
}

// The address of local memory tells the threads apart.
TEST(low_throttle_leaves_half_of_the_workers_idle)
{
    enum {
        GROUPS = 2048
    };
    static cl_ulong places[GROUPS];
    cl_kernel kernel =
        fixture_kernel("kernel void run(global ulong *out, int rounds) {\n"
                       "    local uint mark;\n"
                       "    mark = 1;\n"
                       "    for (int i = 0; i < rounds; i++) mark = mark * mark + i;\n"
                       "    out[get_group_id(0)] = mark == rounds ? 0 : (ulong)&mark;\n"
                       "}\n",
                       "-cl-opt-disable", "run");
    cl_mem buffer = fixture_buffer(sizeof places, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){20000}));
    cl_command_queue queue = queue_with(CL_QUEUE_THROTTLE_KHR, CL_QUEUE_THROTTLE_LOW_KHR, NULL);
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){GROUPS}, &(size_t){1}, 0,
                                     NULL, NULL));
    assert_cl(clFinish(queue));
    fixture_read(buffer, sizeof places, places);
    unsigned threads = 0;
    for (size_t i = 0; i < GROUPS; i++) {
        size_t first = 0;
        while (places[first] != places[i])
            first++;
        threads += first == i;
    }
    assert_in_range(threads, 1, max_u64(device_number(CL_DEVICE_MAX_COMPUTE_UNITS) / 2, 1));
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

TEST(a_hint_must_be_one_level_and_for_a_host_queue)
{
    cl_int error;
    assert_null(queue_with(CL_QUEUE_PRIORITY_KHR, 3, &error));
    assert_cl_error(error, CL_INVALID_VALUE);
    assert_null(queue_with(CL_QUEUE_THROTTLE_KHR, 8, &error));
    assert_cl_error(error, CL_INVALID_VALUE);
    cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES,
                                       CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                       CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR, 0};
    assert_null(
        clCreateCommandQueueWithProperties(fixture.context, fixture.device, on_device, &error));
    assert_cl_error(error, CL_INVALID_QUEUE_PROPERTIES);
}

TEST(the_topology_has_room_for_every_compute_unit)
{
    cl_uint room = 1, units = device_number(CL_DEVICE_MAX_COMPUTE_UNITS);
    for (cl_device_info name = CL_DEVICE_NUM_SLICES_INTEL;
         name <= CL_DEVICE_NUM_THREADS_PER_EU_INTEL; name++) {
        assert_in_range(device_number(name), 1, units);
        room *= device_number(name);
    }
    assert_true(room >= units);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_starts_as_zeros_even_in_a_binary_from_another_context),
        cmocka_unit_test(a_free_worker_takes_the_most_urgent_command),
        cmocka_unit_test(low_throttle_leaves_half_of_the_workers_idle),
        cmocka_unit_test(a_hint_must_be_one_level_and_for_a_host_queue),
        cmocka_unit_test(the_topology_has_room_for_every_compute_unit),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
