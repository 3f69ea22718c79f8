#include "differential/launch.h"

#include "support/host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 1 << 20,
    // Well above what runtime/core/variants.c asks of a steady argument.
    HOT_NANOSECONDS = 60000000,
};

typedef struct launch {
    const plan *kernel;
    launch_shape shape;
    host cl;
    cl_kernel code;
    cl_mem buffers[BUFFER_COUNT];
} launch;

static size_t padding_of(const plan *kernel, buffer_role role)
{
    return role == BUFFER_IN ? kernel->in_padding : 0;
}

static char *map_between_guards(size_t bytes)
{
    char *whole = mmap(NULL, bytes + 2 * GUARD_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (whole == MAP_FAILED || mprotect(whole + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE) != 0)
        host_fail("mmap: %m");
    return whole + GUARD_BYTES;
}

static char *guarded_memory(const plan *kernel, buffer_role role, size_t bytes)
{
    static char *regions[BUFFER_COUNT][2];
    size_t padding = padding_of(kernel, role);
    char **region = &regions[role][padding != 0];
    if (!*region)
        *region = map_between_guards(MAX_BUFFER_BYTES + padding);
    if (bytes > MAX_BUFFER_BYTES)
        host_fail("a buffer of %zu bytes is too large", bytes);
    return *region + (kernel->guard_page_before ? 0 : MAX_BUFFER_BYTES - bytes);
}

static void fill(char *data, size_t bytes, size_t float_size, random_state *random)
{
    size_t step = float_size ? float_size : sizeof(uint64_t);
    for (size_t at = 0; at < bytes; at += step) {
        uint64_t bits = random_bits(random);
        if (float_size == sizeof(float))
            *(float *)(data + at) = (int16_t)bits / 77.0f;
        else if (float_size)
            *(double *)(data + at) = (int16_t)bits / 77.0;
        else if (at + step <= bytes)
            memcpy(data + at, &bits, sizeof bits);
        else
            memcpy(data + at, &bits, bytes - at);
    }
}

static void unify_nans(char *data, size_t bytes, size_t float_size)
{
    for (size_t at = 0; float_size && at < bytes; at += float_size)
        if (float_size == sizeof(float) ? isnan(*(float *)(data + at))
                                        : isnan(*(double *)(data + at)))
            memset(data + at, 0xff, float_size);
}

static bool is_read_only(buffer_role role)
{
    return role == BUFFER_IN || role == BUFFER_EDGE;
}

// Weft uses the host's memory in place, so this also resets buffers that exist.
static void fill_buffers(const launch *run, bool read_only)
{
    for (buffer_role role = 0; role < BUFFER_COUNT; role++) {
        if (is_read_only(role) != read_only)
            continue;
        random_state random = random_stream(run->kernel->seed, 4 + role);
        size_t bytes = run->shape.bytes[role];
        char *data = guarded_memory(run->kernel, role, bytes);
        fill(data, bytes, run->shape.types[role]->float_size, &random);
        if (role == BUFFER_COUNTERS)
            ((uint32_t *)data)[LOCK_COUNTER] = 0;
    }
}

static cl_mem make_buffer(const launch *run, buffer_role role)
{
    cl_int status;
    cl_mem buffer, a = run->buffers[BUFFER_A];
    size_t bytes = run->shape.bytes[role];
    if (role != BUFFER_B || run->kernel->overlap == DISJOINT) {
        buffer = clCreateBuffer(run->cl.context, CL_MEM_USE_HOST_PTR,
                                bytes + padding_of(run->kernel, role),
                                guarded_memory(run->kernel, role, bytes), &status);
    } else if (run->kernel->overlap == SUB_BUFFER) {
        cl_buffer_region region = {run->shape.b_offset, bytes};
        buffer = clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    } else {
        buffer = a;
        status = clRetainMemObject(a);
    }
    host_check(status, "making a buffer");
    return buffer;
}

static void set_arguments(const launch *run)
{
    cl_uint index = 0;
    for (; index < BUFFER_COUNT; index++) {
        if (index == BUFFER_TILES && run->kernel->tile_home != TILE_GLOBAL)
            CHECK(
                clSetKernelArg(run->code, index, run->kernel->group_size * sizeof(cl_uint), NULL));
        else
            CHECK(clSetKernelArg(run->code, index, sizeof(cl_mem), &run->buffers[index]));
    }
    const char *scalars = (const char *)&run->shape.scalars;
    for (size_t at = 0; at < sizeof(launch_scalars); at += sizeof(cl_int))
        CHECK(clSetKernelArg(run->code, index++, sizeof(cl_int), scalars + at));
    const cl_uint record[4] = {11, 22, 33, 0x44556677};
    CHECK(clSetKernelArg(run->code, index, sizeof record, record));
}

// Returns the nanoseconds that the kernel ran.
static cl_ulong launch_once(const launch *run)
{
    const plan *kernel = run->kernel;
    cl_event done;
    cl_ulong start, end;
    const size_t repeated[] = {run->shape.global[0], kernel->repeats};
    CHECK(clEnqueueNDRangeKernel(run->cl.queue, run->code, kernel->repeats ? 2 : kernel->dimensions,
                                 kernel->offset, kernel->repeats ? repeated : run->shape.global,
                                 kernel->driver_picks_local_size ? NULL : kernel->local, 0, NULL,
                                 &done));
    CHECK(clWaitForEvents(1, &done));
    CHECK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(clReleaseEvent(done));
    return end - start;
}

static void read_results(const launch *run, unsigned round, launch_results *results)
{
    for (buffer_role role = 0; role < BUFFER_COUNT; role++) {
        size_t bytes = is_read_only(role) ? 0 : run->shape.bytes[role];
        if ((round + 1) * bytes > MAX_BUFFER_BYTES)
            host_fail("the results of %u rounds are too large", round + 1);
        char *data = results->data[role] + round * bytes;
        results->bytes[role] = bytes;
        if (bytes)
            CHECK(clEnqueueReadBuffer(run->cl.queue, run->buffers[role], CL_TRUE, 0, bytes, data, 0,
                                      NULL, NULL));
        unify_nans(data, bytes, run->shape.types[role]->float_size);
    }
}

void launch_run(const plan *kernel, launch_size size, const char *source, launch_results *results)
{
    static host cl;
    if (!cl.context)
        cl = host_open(CL_DEVICE_TYPE_ALL, CL_QUEUE_PROFILING_ENABLE);
    char options[128];
    snprintf(options, sizeof options, "-w %s %s",
             kernel->features & OPENCL_3 ? "-cl-std=CL3.0" : "", kernel->math_options);
    cl_program program = host_build(&cl, source, options);
    launch run = {kernel, plan_launch(kernel, size), cl, host_kernel(program, "generated"), {0}};
    fill_buffers(&run, true);
    for (buffer_role role = 0; role < BUFFER_COUNT; role++)
        run.buffers[role] = make_buffer(&run, role);

    bool heats = kernel->is_hot && size == LARGE_LAUNCH && !getenv("WEFT_EXECUTOR");
    results->round_count = plan_round_count(kernel, size);
    for (unsigned round = 0; round < results->round_count; round++) {
        run.shape.scalars = plan_round(kernel, run.shape.scalars, round);
        set_arguments(&run);
        fill_buffers(&run, false);
        if (heats && round == results->round_count / 2) {
            for (cl_ulong total = 0; total < HOT_NANOSECONDS;)
                total += launch_once(&run);
            fill_buffers(&run, false);
        }
        launch_once(&run);
        read_results(&run, round, results);
    }

    for (buffer_role role = 0; role < BUFFER_COUNT; role++)
        CHECK(clReleaseMemObject(run.buffers[role]));
    CHECK(clReleaseKernel(run.code));
    CHECK(clReleaseProgram(program));
}
