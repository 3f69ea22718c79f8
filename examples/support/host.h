// The set-up that every OpenCL program begins with. Each function ends the process on an error.
#pragma once

#include <CL/cl.h>

typedef struct host {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} host;

#define CHECK(call) host_check(call, #call)

void host_fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
void host_check(cl_int status, const char *what);

// Opens the first device of that type on the first platform, with an in-order queue.
host host_open(cl_device_type type, cl_command_queue_properties properties);
host host_open_platform(cl_platform_id platform, cl_device_type type,
                        cl_command_queue_properties properties);
void host_close(const host *cl);

cl_program host_source(const host *cl, const char *source);
// Prints the program's log and ends the process, unless `status` is CL_SUCCESS.
void host_check_build(const host *cl, cl_program program, cl_int status);
cl_program host_build(const host *cl, const char *source, const char *options);
cl_kernel host_kernel(cl_program program, const char *name);
// Copies `data` into the new buffer, unless it is NULL.
cl_mem host_buffer(const host *cl, cl_mem_flags flags, size_t size, const void *data);

// Runs one item of a kernel whose only parameter points to an int, and returns that int.
int host_run_task(const host *cl, cl_program program, const char *name);

// Returns the file's bytes, and a NUL after them, for the caller to free. `size` may be NULL.
char *host_read_file(const char *path, size_t *size);
