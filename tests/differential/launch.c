#include "differential/launch.h"

#include "support/host.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GUARD_BYTES = 1 << 20
};

static char *guarded_memory(const plan *kernel, buffer_role role, size_t bytes)
{
    static char *regions[BUFFER_COUNT];
    if (!regions[role]) {
        char *whole = mmap(NULL, MAX_BUFFER_BYTES + 2 * GUARD_BYTES, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (whole == MAP_FAILED ||
            mprotect(whole + GUARD_BYTES, MAX_BUFFER_BYTES, PROT_READ | PROT_WRITE) != 0)
            host_fail("mmap: %m");
        regions[role] = whole + GUARD_BYTES;
    }
    if (bytes > MAX_BUFFER_BYTES)
        host_fail("a buffer of %zu bytes is too large", bytes);
    return regions[role] + (kernel->guard_page_before ? 0 : MAX_BUFFER_BYTES - bytes);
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

static cl_mem make_buffer(const host *cl, const plan *kernel, const launch_shape *shape,
                          buffer_role role)
{
    cl_int status;
    random_state random = random_stream(kernel->seed, 4 + role);
    char *data = guarded_memory(kernel, role, shape->bytes[role]);
    fill(data, shape->bytes[role], shape->types[role]->float_size, &random);
    cl_mem buffer =
        clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, shape->bytes[role], data, &status);
    host_check(status, "clCreateBuffer");
    return buffer;
}

static cl_mem make_overlapping(const plan *kernel, const launch_shape *shape, cl_mem a)
{
    if (kernel->overlap == SAME_BUFFER) {
        CHECK(clRetainMemObject(a));
        return a;
    }
    cl_int status;
    cl_buffer_region region = {shape->b_offset, shape->bytes[BUFFER_B]};
    cl_mem b = clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    host_check(status, "clCreateSubBuffer");
    return b;
}

static void set_arguments(cl_kernel code, const plan *kernel, const launch_shape *shape,
                          const cl_mem *buffers)
{
    cl_uint index = 0;
    for (; index < BUFFER_COUNT; index++) {
        if (index == BUFFER_TILES && kernel->tile_home != TILE_GLOBAL)
            CHECK(clSetKernelArg(code, index, kernel->group_size * sizeof(cl_uint), NULL));
        else
            CHECK(clSetKernelArg(code, index, sizeof(cl_mem), &buffers[index]));
    }
    for (size_t at = 0; at < sizeof shape->scalars; at += sizeof(cl_int))
        CHECK(clSetKernelArg(code, index++, sizeof(cl_int), (const char *)&shape->scalars + at));
    const cl_uint record[4] = {11, 22, 33, 0x44556677};
    CHECK(clSetKernelArg(code, index, sizeof record, record));
}

void launch_run(const plan *kernel, launch_size size, const char *source, launch_results *results)
{
    static host cl;
    if (!cl.context)
        cl = host_open(CL_DEVICE_TYPE_ALL, 0);
    launch_shape shape = plan_launch(kernel, size);
    cl_program program =
        host_build(&cl, source, kernel->features & OPENCL_3 ? "-w -cl-std=CL3.0" : "-w");
    cl_kernel code = host_kernel(program, "generated");
    cl_mem buffers[BUFFER_COUNT];
    for (buffer_role role = 0; role < BUFFER_COUNT; role++)
        buffers[role] = role == BUFFER_B && kernel->overlap
                            ? make_overlapping(kernel, &shape, buffers[BUFFER_A])
                            : make_buffer(&cl, kernel, &shape, role);
    set_arguments(code, kernel, &shape, buffers);

    cl_event done;
    CHECK(clEnqueueNDRangeKernel(cl.queue, code, kernel->dimensions, kernel->offset, shape.global,
                                 kernel->driver_picks_local_size ? NULL : kernel->local, 0, NULL,
                                 &done));
    CHECK(clWaitForEvents(1, &done));
    CHECK(clReleaseEvent(done));

    for (buffer_role role = 0; role < BUFFER_COUNT; role++) {
        size_t bytes = role == BUFFER_IN || role == BUFFER_EDGE ? 0 : shape.bytes[role];
        results->bytes[role] = bytes;
        if (bytes)
            CHECK(clEnqueueReadBuffer(cl.queue, buffers[role], CL_TRUE, 0, bytes,
                                      results->data[role], 0, NULL, NULL));
        unify_nans(results->data[role], bytes, shape.types[role]->float_size);
        CHECK(clReleaseMemObject(buffers[role]));
    }
    CHECK(clReleaseKernel(code));
    CHECK(clReleaseProgram(program));
}
