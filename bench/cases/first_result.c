// The time from source text that no cache has seen to its first result.
#include "harness/bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ITEMS = 1024,
    LOCAL_SIZE = 64,
};

static struct {
    const char *text;
    float *in, out[ITEMS], salt;
    cl_mem in_buffer, out_buffer;
} job;

static void build_and_run(void)
{
    const host *cl = bench_host();
    char *source;
    job.salt += 0x1p-16f;
    if (asprintf(&source, "#define SALT %af\n%s", job.salt, job.text) < 0)
        host_fail("out of memory");
    cl_program program = host_build(cl, source, NULL);
    cl_kernel kernel = host_kernel(program, bench_name);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &job.out_buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &job.in_buffer));
    bench_enqueue(kernel, (range){{ITEMS}, {LOCAL_SIZE}});
    CHECK(clEnqueueReadBuffer(cl->queue, job.out_buffer, CL_TRUE, 0, sizeof job.out, job.out, 0,
                              NULL, NULL));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    free(source);
}

static void measure_new_source(double (*reference)(size_t index))
{
    job.text = bench_source(bench_name);
    job.in = data_floats(ITEMS, 0.5f, 1);
    job.salt = 1 + getpid() % 127 * 0x1p-23f + getpid() % 251 * 0x1p-8f;
    job.in_buffer = host_buffer(bench_host(), CL_MEM_READ_ONLY, sizeof job.out, job.in);
    job.out_buffer = host_buffer(bench_host(), CL_MEM_WRITE_ONLY, sizeof job.out, NULL);
    bench_measure(NULL, build_and_run, 1);
    for (size_t i = 0; i < ITEMS; i++)
        expect_near(i, job.out[i], reference(i) + job.salt, 1e-6);
}

static double same_value(size_t index)
{
    return job.in[index];
}

static double group_maximum(size_t index)
{
    float highest = 0;
    for (size_t i = 0; i < LOCAL_SIZE; i++)
        highest = fmaxf(highest, job.in[index - index % LOCAL_SIZE + i]);
    return highest;
}

static double formula(size_t index)
{
    double x = job.in[index];
    return sin(x) * exp(x) + cos(x) * log(x) + pow(x, 1.3) + atan(x) * sqrt(x);
}

static void new_tiny(void)
{
    measure_new_source(same_value);
}

static void new_barrier(void)
{
    measure_new_source(group_maximum);
}

static void new_math(void)
{
    measure_new_source(formula);
}

const bench_case first_result_cases[] = {
    {"new_tiny", new_tiny},
    {"new_barrier", new_barrier},
    {"new_math", new_math},
    {0},
};
