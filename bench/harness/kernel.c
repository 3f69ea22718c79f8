#include "harness/bench.h"
#include "harness/rewrite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RESULTS = 4
};

typedef struct result {
    argument memory;
    void *data;
    size_t size;
    bool is_updated;
} result;

static struct {
    cl_kernel kernel;
    range items;
    result results[MAX_RESULTS];
    size_t result_count;
} launch;

const host *bench_host(void)
{
    static host cl;
    if (!cl.context)
        cl = host_open(CL_DEVICE_TYPE_ALL, 0);
    return &cl;
}

char *bench_source(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.cl", BENCH_KERNELS, name);
    return host_read_file(path, NULL);
}

void bench_set_arguments(cl_kernel kernel, const argument *arguments)
{
    for (cl_uint i = 0; arguments[i].size; i++)
        CHECK(arguments[i].is_svm
                  ? clSetKernelArgSVMPointer(kernel, i, arguments[i].value)
                  : clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value));
}

void bench_enqueue(cl_kernel kernel, range items)
{
    cl_uint dimensions = 0;
    for (; dimensions < 3 && items.global[dimensions]; dimensions++)
        if (items.local[0])
            items.global[dimensions] = round_up(items.global[dimensions], items.local[dimensions]);
    CHECK(clEnqueueNDRangeKernel(bench_host()->queue, kernel, dimensions, NULL, items.global,
                                 items.local[0] ? items.local : NULL, 0, NULL, NULL));
}

static argument memory_argument(cl_mem memory)
{
    cl_mem *handle = data_zeros(1, sizeof *handle);
    *handle = memory;
    return (argument){sizeof *handle, .value = handle};
}

static void write_memory(argument memory, const void *data, size_t size)
{
    cl_command_queue queue = bench_host()->queue;
    if (memory.is_svm)
        CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, (void *)memory.value, data, size, 0, NULL, NULL));
    else
        CHECK(clEnqueueWriteBuffer(queue, *(const cl_mem *)memory.value, CL_TRUE, 0, size, data, 0,
                                   NULL, NULL));
}

static void read_memory(argument memory, void *data, size_t size)
{
    cl_command_queue queue = bench_host()->queue;
    if (memory.is_svm)
        CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, data, memory.value, size, 0, NULL, NULL));
    else
        CHECK(clEnqueueReadBuffer(queue, *(const cl_mem *)memory.value, CL_TRUE, 0, size, data, 0,
                                  NULL, NULL));
}

// `data` may be NULL.
static argument allocate(cl_mem_flags flags, const void *data, size_t size)
{
    if (!rewrite_uses_svm())
        return memory_argument(host_buffer(bench_host(), flags, size, data));
    argument memory = {size, clSVMAlloc(bench_host()->context, flags, size, 0), .is_svm = true};
    if (!memory.value)
        host_fail("clSVMAlloc failed");
    if (data)
        write_memory(memory, data, size);
    return memory;
}

static argument add_result(void *data, size_t size, bool is_updated)
{
    if (launch.result_count == MAX_RESULTS)
        host_fail("%s has too many results", bench_name);
    argument memory = allocate(CL_MEM_READ_WRITE, NULL, size);
    launch.results[launch.result_count++] = (result){memory, data, size, is_updated};
    return memory;
}

argument input(const void *data, size_t size)
{
    return allocate(CL_MEM_READ_ONLY, data, size);
}

argument output(void *data, size_t size)
{
    memset(data, 0xcd, size);
    return add_result(data, size, false);
}

argument updated(void *data, size_t size)
{
    return add_result(data, size, true);
}

argument input_image(const void *data, cl_channel_type type, size_t width, size_t height)
{
    cl_int status;
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    cl_mem image = clCreateImage(bench_host()->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                 &(cl_image_format){CL_RGBA, type}, &shape, (void *)data, &status);
    host_check(status, "clCreateImage");
    return memory_argument(image);
}

static void write_results(bool updated_only)
{
    for (result *r = launch.results; r < launch.results + launch.result_count; r++)
        if (r->is_updated || !updated_only)
            write_memory(r->memory, r->data, r->size);
}

static void restore_updated(void)
{
    write_results(true);
}

static void launch_and_finish(void)
{
    bench_enqueue(launch.kernel, launch.items);
    CHECK(clFinish(bench_host()->queue));
}

// With BENCH_SPIRV, from the module of the kernel's name in that folder. With BENCH_SOURCE, from
// that file.
static cl_program build_program(const host *cl, range items)
{
    const char *folder = getenv("BENCH_SPIRV"), *rewritten = getenv("BENCH_SOURCE");
    if (rewritten)
        return host_build(cl, host_read_file(rewritten, NULL), rewrite_options(items));
    if (!folder)
        return host_build(cl, bench_source(bench_name), NULL);
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.spv", folder, bench_name);
    size_t size;
    const char *module = host_read_file(path, &size);
    cl_int status;
    cl_program program = clCreateProgramWithIL(cl->context, module, size, &status);
    host_check(status, "clCreateProgramWithIL");
    host_check_build(cl, program, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

void bench_kernel(range items, const argument *arguments)
{
    const host *cl = bench_host();
    launch.kernel = host_kernel(build_program(cl, items), bench_name);
    launch.items = rewrite_range(items);
    bench_set_arguments(launch.kernel, arguments);
    write_results(false);
    bench_measure(restore_updated, launch_and_finish, 1);

    // What is checked must come from the code that was timed, and not be left from an early run.
    if (!bench_plan.once) {
        write_results(false);
        launch_and_finish();
    }
    for (result *r = launch.results; r < launch.results + launch.result_count; r++)
        read_memory(r->memory, r->data, r->size);
}
