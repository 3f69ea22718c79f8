// Adds up the profiled time of each kernel. Events are read in batches, since a callback or a wait
// would change how the driver schedules its launches.
#include "probe/probe.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum {
    BATCH = 256,
    MAX_NAME = 4096,
};

typedef struct kernel_time {
    STAILQ_ENTRY(kernel_time) link;
    uint64_t launches, first, total;
    char name[];
} kernel_time;

typedef struct launch {
    STAILQ_ENTRY(launch) link;
    kernel_time *kernel;
    cl_event event;
} launch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, kernel_time) kernels = STAILQ_HEAD_INITIALIZER(kernels);
static STAILQ_HEAD(, launch) pending = STAILQ_HEAD_INITIALIZER(pending);

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        err(EXIT_FAILURE, "calloc");
    return memory;
}

static void report_error(const kernel_time *kernel, cl_int status)
{
    fprintf(probe_report(), "error %s %d\n", kernel->name, status);
}

static cl_int execution_status(cl_event event)
{
    cl_int status;
    cl_int error = DRIVER(event)->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                 sizeof status, &status, NULL);
    return error ? error : status;
}

static cl_int add_time(kernel_time *kernel, cl_event event)
{
    __typeof__(clGetEventProfilingInfo) *query = DRIVER(event)->clGetEventProfilingInfo;
    cl_ulong start, end;
    cl_int status = query(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    if (!status)
        status = query(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    if (status)
        return status;
    if (kernel->launches++ == 0)
        kernel->first = end - start;
    kernel->total += end - start;
    return CL_SUCCESS;
}

// Stops at the oldest launch that has not ended.
static void collect_ended(void)
{
    for (launch *oldest; (oldest = STAILQ_FIRST(&pending));) {
        cl_int status = execution_status(oldest->event);
        if (status > CL_COMPLETE)
            return;
        if (status == CL_COMPLETE)
            status = add_time(oldest->kernel, oldest->event);
        if (status)
            report_error(oldest->kernel, status);
        DRIVER(oldest->event)->clReleaseEvent(oldest->event);
        STAILQ_REMOVE_HEAD(&pending, link);
        free(oldest);
    }
}

void launches_collect(void)
{
    pthread_mutex_lock(&lock);
    collect_ended();
    pthread_mutex_unlock(&lock);
}

static void report_kernels(void)
{
    launches_collect();
    kernel_time *kernel;
    STAILQ_FOREACH(kernel, &kernels, link)
    fprintf(probe_report(), "kernel %s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", kernel->name,
            kernel->launches, kernel->first, kernel->total);
}

static kernel_time *find_kernel(const char *name)
{
    kernel_time *kernel;
    STAILQ_FOREACH(kernel, &kernels, link)
    if (strcmp(kernel->name, name) == 0)
        return kernel;
    // Registered this late, the handler runs before those that the driver has for its own end.
    if (STAILQ_EMPTY(&kernels))
        atexit(report_kernels);
    size_t size = strlen(name) + 1;
    kernel = allocate(sizeof *kernel + size);
    memcpy(kernel->name, name, size);
    STAILQ_INSERT_TAIL(&kernels, kernel, link);
    return kernel;
}

void launches_add(cl_kernel kernel, cl_int status, cl_event event)
{
    static unsigned count;
    char name[MAX_NAME];
    if (DRIVER(kernel)->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL))
        strcpy(name, "?");

    pthread_mutex_lock(&lock);
    if (status) {
        report_error(find_kernel(name), status);
    } else {
        launch *added = allocate(sizeof *added);
        *added = (launch){.kernel = find_kernel(name), .event = event};
        STAILQ_INSERT_TAIL(&pending, added, link);
    }
    if (++count % BATCH == 0)
        collect_ended();
    pthread_mutex_unlock(&lock);
}
