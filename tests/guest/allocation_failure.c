// Each allocation that the driver makes during a whole program fails in turn. The program must
// then get the right answer or an error code, and be able to release everything.
#include "support/child.h"
#include "support/commands.h"
#include "support/errors.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ITEMS = 1 << 19,
    BYTES = ITEMS * sizeof(int)
};

// Shared with the children.
static struct plan {
    atomic_int countdown; // the allocation that takes this to zero fails
    atomic_int refusals;  // runs that ended in an error code
} *plan;
static void *driver_base;

// Sanitizers allocate before they are ready to watch.
#define UNWATCHED __attribute__((no_sanitize("address", "thread", "undefined")))
#define INTERPOSED UNWATCHED __attribute__((visibility("default")))

UNWATCHED static bool is_in_driver(const void *code)
{
    const ElfW(Ehdr) *header = driver_base;
    const ElfW(Phdr) *segments = (const void *)((const char *)driver_base + header->e_phoff);
    uintptr_t offset = (uintptr_t)code - (uintptr_t)driver_base;
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD && offset - segments[i].p_vaddr < segments[i].p_memsz)
            return true;
    return false;
}

UNWATCHED static bool must_fail(void *caller)
{
    if (!driver_base || !is_in_driver(caller) || atomic_fetch_sub(&plan->countdown, 1) != 1)
        return false;
    errno = ENOMEM;
    return true;
}

#define FAILS must_fail(__builtin_return_address(0))

// Stands in for a function of the C library.
#define STAND_IN(type, name, failure, parameters, arguments) \
    INTERPOSED type name parameters                          \
    {                                                        \
        static __typeof__(&(name)) next;                     \
        if (!next)                                           \
            next = dlsym(RTLD_NEXT, #name);                  \
        return FAILS ? (failure) : next arguments;           \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
STAND_IN(void *, malloc, NULL, (size_t size), (size))
STAND_IN(void *, calloc, NULL, (size_t count, size_t size), (count, size))
STAND_IN(void *, realloc, NULL, (void *old, size_t size), (old, size))
STAND_IN(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
STAND_IN(char *, strdup, NULL, (const char *text), (text))
STAND_IN(void *, mmap, MAP_FAILED,
         (void *at, size_t size, int access, int flags, int file, off_t offset),
         (at, size, access, flags, file, offset))
STAND_IN(int, pthread_create, EAGAIN,
         (pthread_t * thread, const pthread_attr_t *attributes, void *(*main)(void *), void *data),
         (thread, attributes, main, data))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static struct {
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer, part, image;
    cl_sampler sampler;
    cl_program program;
    cl_kernel kernel;
    cl_event gate, launched;
} made;

static cl_int error;

static void CL_CALLBACK ignore_event(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
}

static void CL_CALLBACK ignore_buffer(cl_mem buffer, void *data)
{
    (void)buffer, (void)data;
}

static bool make_memory(void)
{
    cl_image_format format = {CL_R, CL_FLOAT};
    cl_buffer_region region = {128, 128};
    return (made.context = clCreateContext(NULL, 1, &fixture.device, NULL, NULL, &error)) &&
           (made.queue = clCreateCommandQueue(made.context, fixture.device, 0, &error)) &&
           (made.buffer = clCreateBuffer(made.context, 0, BYTES, NULL, &error)) &&
           !(error = clSetMemObjectDestructorCallback(made.buffer, ignore_buffer, NULL)) &&
           (made.part =
                clCreateSubBuffer(made.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error)) &&
           (made.image = clCreateImage2D(made.context, 0, &format, 4, 4, 0, NULL, &error)) &&
           (made.sampler = clCreateSampler(made.context, CL_FALSE, CL_ADDRESS_NONE,
                                           CL_FILTER_NEAREST, &error)) &&
           EXTENSION(clHostMemAllocINTEL)(made.context, NULL, 64, 0, &error) &&
           EXTENSION(clDeviceMemAllocINTEL)(made.context, fixture.device, NULL, 64, 0, &error) &&
           EXTENSION(clSharedMemAllocINTEL)(made.context, NULL, NULL, 64, 0, &error);
}

static bool make_kernel(void)
{
    const char *source = "kernel void add(global int *values, local int *shared) {\n"
                         "    shared[get_local_id(0)] = 2;\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    values[get_global_id(0)] += shared[0];\n"
                         "}";
    return (made.program = clCreateProgramWithSource(made.context, 1, &source, NULL, &error)) &&
           !(error = clBuildProgram(made.program, 0, NULL, "-D UNUSED=1", NULL, NULL)) &&
           (made.kernel = clCreateKernel(made.program, "add", &error)) &&
           !(error = clSetKernelArg(made.kernel, 0, sizeof(cl_mem), &made.buffer)) &&
           !(error = clSetKernelArg(made.kernel, 1, 64 * sizeof(int), NULL));
}

static bool compute(void)
{
    cl_command_queue queue = made.queue;
    size_t global = ITEMS, local = 64;
    made.gate = clCreateUserEvent(made.context, &error);
    if (!made.gate)
        return false;
    bool queued = !(error = clEnqueueFillBuffer(queue, made.buffer, &(int){40}, sizeof(int), 0,
                                                BYTES, 1, &made.gate, NULL)) &&
                  !(error = clEnqueueNDRangeKernel(queue, made.kernel, 1, NULL, &global, &local, 0,
                                                   NULL, &made.launched)) &&
                  !(error = clSetEventCallback(made.launched, CL_COMPLETE, ignore_event, NULL));
    assert_cl(clSetUserEventStatus(made.gate, CL_COMPLETE));
    if (!queued)
        return false;
    error = clWaitForEvents(1, &made.launched);
    int *values = error ? NULL
                        : clEnqueueMapBuffer(queue, made.buffer, CL_TRUE, CL_MAP_READ, 0, BYTES,
                                             NO_EVENTS, &error);
    if (!values)
        return false;
    for (size_t i = 0; i < ITEMS; i += 61)
        assert_int_equal(values[i], 42);
    return !(error = clEnqueueUnmapMemObject(queue, made.buffer, values, NO_EVENTS));
}

// The loader refuses NULL handles harmlessly.
static void release_all(void)
{
    clFinish(made.queue);
    clReleaseEvent(made.gate);
    clReleaseEvent(made.launched);
    clReleaseKernel(made.kernel);
    clReleaseProgram(made.program);
    clReleaseSampler(made.sampler);
    clReleaseMemObject(made.image);
    clReleaseMemObject(made.part);
    clReleaseMemObject(made.buffer);
    clReleaseCommandQueue(made.queue);
    clReleaseContext(made.context);
    memset(&made, 0, sizeof made);
}

static void run_program(void)
{
    Dl_info driver;
    dladdr(fixture.platform, &driver);
    driver_base = driver.dli_fbase;
    if (!make_memory() || !make_kernel() || !compute()) {
        assert_true(error == CL_OUT_OF_HOST_MEMORY || error == CL_OUT_OF_RESOURCES ||
                    error == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                    error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        plan->refusals++;
    }
    release_all();
}

TEST(every_allocation_may_fail)
{
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_cl(clGetPlatformIDs(1, &fixture.platform, NULL));
    assert_cl(clGetDeviceIDs(fixture.platform, CL_DEVICE_TYPE_CPU, 1, &fixture.device, NULL));
    // With nothing to fail, this fills the cache.
    child_run(run_program);
    assert_int_equal(plan->refusals, 0);

    for (int turn = 1; plan->countdown <= 0; turn++) {
        plan->countdown = turn;
        child_run(run_program);
    }
    assert_true(plan->refusals > 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
