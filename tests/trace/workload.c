// The program that reports.py watches: a slow kernel, a quick one, a transfer and a child.
// With an argument, it only runs the kernel of that SPIR-V module.
#include "spirv/modules.h"
#include "support/child.h"
#include "support/commands.h"

#include <pthread.h>

static const char source[] =
    "kernel void quick_\xc3\xa9(global float *a) { a[get_global_id(0)] = 1; }\n"
    "kernel void slow(global float *a) {\n"
    "    float x = a[get_global_id(0)];\n"
    "    for (int i = 0; i < 20000; i++)\n"
    "        x = x * 0.5f + i;\n"
    "    a[get_global_id(0)] = x;\n"
    "}\n";

static void use_queue(void)
{
    finish_event(enqueue_marker(fixture.queue, NULL));
}

static void run_module(const char *path)
{
    cl_int status;
    cl_kernel kernel;
    FILE *file = fopen(path, "rb");
    module il = read_all(file);
    fclose(file);
    cl_program program = clCreateProgramWithIL(fixture.context, il.bytes, il.size, &status);
    free(il.bytes);
    assert_cl(status);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_cl(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    fixture_run(kernel, 4, 0);
}

int main(int argc, char **argv)
{
    enum {
        ITEMS = 1 << 15
    };
    pthread_setname_np(pthread_self(), "a\"\\\n\xff\xed\xa0\x80\xe2\x82\xac");
    fixture_open(NULL);
    if (argc > 1) {
        run_module(argv[1]);
        return 0;
    }
    cl_mem buffer = fixture_buffer(ITEMS * sizeof(float), NULL);
    cl_kernel quick = fixture_kernel(source, NULL, "quick_\xc3\xa9");
    cl_kernel slow = fixture_kernel(source, NULL, "slow");
    fixture_set_buffers(quick, 1, &buffer);
    fixture_set_buffers(slow, 1, &buffer);
    for (int i = 0; i < 5; i++)
        fixture_run(quick, 4, 0);
    assert_int_equal(chdir("cache"), 0); // the child opens its trace after this
    child_run(use_queue);

    cl_event done;
    cl_command_queue second = fixture_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    assert_cl(
        clEnqueueNDRangeKernel(second, slow, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, &done));
    assert_int_equal(poll_event(done), CL_COMPLETE);
    float first;
    fixture_read(buffer, sizeof first, &first);
    return 0;
}
