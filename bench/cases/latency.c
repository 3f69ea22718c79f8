// The cost of commands that have next to nothing to do.
#include "harness/bench.h"

#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_ext.h>

enum {
    ITEMS = 64,
    REPEATS = 200,
};

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem counters;
static int launches; // what every counter must hold

static void enqueue_increment(void)
{
    bench_enqueue(kernel, (range){{ITEMS}, {ITEMS}});
    launches++;
}

static void read_counter(int index)
{
    int value;
    CHECK(clEnqueueReadBuffer(queue, counters, CL_TRUE, index * sizeof value, sizeof value, &value,
                              0, NULL, NULL));
    expect_equal(index, value, launches);
}

static void measure_on_counters(void (*run)(void))
{
    const int zeros[ITEMS] = {0};
    const host *cl = bench_host();
    queue = cl->queue;
    kernel = host_kernel(host_build(cl, bench_source("increment"), NULL), "increment");
    counters = host_buffer(cl, CL_MEM_READ_WRITE, sizeof zeros, zeros);
    CHECK(clSetKernelArg(kernel, 0, sizeof counters, &counters));
    enqueue_increment();
    bench_measure(NULL, run, REPEATS);
    for (int i = 0; i < ITEMS; i++)
        read_counter(i);
}

static void run_single_launches(void)
{
    for (int i = 0; i < REPEATS; i++) {
        enqueue_increment();
        CHECK(clFinish(queue));
    }
}

static void run_burst(void)
{
    for (int i = 0; i < REPEATS; i++)
        enqueue_increment();
    CHECK(clFinish(queue));
}

static void run_reads(void)
{
    for (int i = 0; i < REPEATS; i++)
        read_counter(0);
}

static void run_maps(void)
{
    for (int i = 0; i < REPEATS; i++) {
        cl_int status;
        int *mapped = clEnqueueMapBuffer(queue, counters, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                         ITEMS * sizeof *mapped, 0, NULL, NULL, &status);
        host_check(status, "clEnqueueMapBuffer");
        expect_equal(0, mapped[0], launches);
        CHECK(clEnqueueUnmapMemObject(queue, counters, mapped, 0, NULL, NULL));
        CHECK(clFinish(queue));
    }
}

#define EXTENSION(name) ((__typeof__(name) *)find_extension(#name))

static void *find_extension(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(bench_host()->platform, name);
    if (!function)
        host_fail("the driver lacks %s", name);
    return function;
}

// The burst again, recorded by the first run.
static void run_replay(void)
{
    static cl_command_buffer_khr recorded;
    if (!recorded) {
        const size_t items = ITEMS;
        cl_int status;
        recorded = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, &status);
        host_check(status, "clCreateCommandBufferKHR");
        for (int i = 0; i < REPEATS; i++)
            CHECK(EXTENSION(clCommandNDRangeKernelKHR)(recorded, NULL, NULL, kernel, 1, NULL,
                                                       &items, &items, 0, NULL, NULL, NULL));
        CHECK(EXTENSION(clFinalizeCommandBufferKHR)(recorded));
    }
    CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, recorded, 0, NULL, NULL));
    CHECK(clFinish(queue));
    launches += REPEATS;
}

static void launch_in_replay(void)
{
    measure_on_counters(run_replay);
}

static void launch_and_finish(void)
{
    measure_on_counters(run_single_launches);
}

static void launch_in_burst(void)
{
    measure_on_counters(run_burst);
}

static void blocking_read(void)
{
    measure_on_counters(run_reads);
}

static void map_and_unmap(void)
{
    measure_on_counters(run_maps);
}

const bench_case latency_cases[] = {
    {"launch_and_finish", launch_and_finish},
    {"launch_in_burst", launch_in_burst},
    {"blocking_read", blocking_read},
    {"map_and_unmap", map_and_unmap},
    {0},
};

// Apart from the others, because not every driver has command buffers.
const bench_case replay_cases[] = {
    {"launch_in_replay", launch_in_replay},
    {0},
};
