// The program that reports.py watches: a slow kernel, a quick one, a transfer and a child.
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

int main(void)
{
    enum {
        ITEMS = 1 << 15
    };
    // Threads and kernels are named by the same code, and a thread can be called anything.
    pthread_setname_np(pthread_self(), "a\"\\\n\xff\xed\xa0\x80\xe2\x82\xac");
    fixture_open(NULL);
    cl_mem buffer = fixture_buffer(ITEMS * sizeof(float), NULL);
    cl_kernel quick = fixture_kernel(source, NULL, "quick_\xc3\xa9");
    cl_kernel slow = fixture_kernel(source, NULL, "slow");
    fixture_set_buffers(quick, 1, &buffer);
    fixture_set_buffers(slow, 1, &buffer);
    for (int i = 0; i < 5; i++)
        fixture_run(quick, 4, 0);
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
