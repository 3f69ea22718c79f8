// Follows one command through its event: its status, a completion callback and its profile.
#include "support/host.h"

#include <semaphore.h>
#include <stdio.h>

enum {
    COUNT = 1 << 20
};

static const char source[] = "__kernel void roots(__global float *out)\n"
                             "{\n"
                             "    out[get_global_id(0)] = sqrt((float)get_global_id(0));\n"
                             "}\n";

typedef struct notice {
    sem_t arrived;
    cl_int status;
} notice;

static void CL_CALLBACK on_completion(cl_event event, cl_int status, void *data)
{
    notice *completion = data;
    (void)event;
    completion->status = status;
    sem_post(&completion->arrived);
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static void print_profile(cl_event event)
{
    static const char *const names[] = {"queued", "submitted", "started", "ended"};
    cl_ulong times[4];
    for (int i = 0; i < 4; i++) {
        CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times,
                                      &times[i], NULL));
        if (i > 0 && times[i] < times[i - 1])
            host_fail("the command %s before it was %s", names[i], names[i - 1]);
        printf("%-9s at %8.3f ms\n", names[i], 1e-6 * (times[i] - times[0]));
    }
}

int main(void)
{
    host cl = host_open(CL_DEVICE_TYPE_DEFAULT, CL_QUEUE_PROFILING_ENABLE);
    cl_program program = host_build(&cl, source, NULL);
    cl_kernel kernel = host_kernel(program, "roots");
    cl_mem buffer = host_buffer(&cl, CL_MEM_WRITE_ONLY, COUNT * sizeof(float), NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));

    // The launch waits for a user event, so that it can be seen before it runs.
    cl_int status;
    cl_event launch, gate = clCreateUserEvent(cl.context, &status);
    host_check(status, "clCreateUserEvent");
    CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 1, &gate,
                                 &launch));
    static notice completion;
    sem_init(&completion.arrived, 0, 0);
    CHECK(clSetEventCallback(launch, CL_COMPLETE, on_completion, &completion));
    if (status_of(launch) != CL_QUEUED && status_of(launch) != CL_SUBMITTED)
        host_fail("the launch did not wait");

    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &launch));
    sem_wait(&completion.arrived);
    if (status_of(launch) != CL_COMPLETE || completion.status != CL_COMPLETE)
        host_fail("the launch did not complete");
    puts("The callback saw CL_COMPLETE.");
    print_profile(launch);

    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseEvent(launch));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    host_close(&cl);
    return 0;
}
