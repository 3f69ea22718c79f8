#include "support/run_once.h"

void run_once(const single_run *run)
{
    cl_kernel kernel = fixture_kernel(run->source, NULL, "k");
    cl_mem buffers[2] = {fixture_buffer(run->out_bytes, NULL)};
    cl_uint count = 1;
    if (run->in)
        buffers[count++] = fixture_buffer(run->in_bytes, run->in);
    fixture_set_buffers(kernel, count, buffers);
    assert_cl(clSetKernelArg(kernel, count, sizeof run->n, &run->n));
    fixture_run(kernel, run->items, run->group);
    fixture_read(buffers[0], run->out_bytes, run->out);
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseKernel(kernel));
}

cl_int run_for_int(cl_program program, const char *name)
{
    cl_int result;
    cl_kernel kernel = clCreateKernel(program, name, &result);
    assert_cl(result);
    cl_mem buffer = fixture_buffer(sizeof result, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, 1, 1);
    fixture_read(buffer, sizeof result, &result);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return result;
}
