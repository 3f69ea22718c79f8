// Checks and steps that the entry points for kernels and launches share.
#pragma once

#include "runtime/api/call.h"
#include "runtime/core/kernel.h"
#include "runtime/core/ndrange.h"

bool check_argument_index(api_call *call, cl_kernel kernel, cl_uint index);
bool check_arguments_set(api_call *call, cl_kernel kernel);
// The part of that which says that no memory object among them has been released.
bool check_arguments_alive(api_call *call, cl_kernel kernel);
// Returns the kernel's signature for `device`, which may be NULL if the kernel has just one.
const kernel_signature *check_kernel_device(api_call *call, cl_kernel kernel, cl_device_id device);

// CL_KERNEL_WORK_GROUP_SIZE.
size_t kernel_most_group_items(const kernel_signature *signature);

// The bodies of clSetKernelArg, clSetKernelArgSVMPointer and clSetKernelExecInfo, for a valid
// kernel.
bool set_kernel_argument(api_call *call, cl_kernel kernel, cl_uint index, size_t size,
                         const void *value);
void set_kernel_pointer(api_call *call, cl_kernel kernel, cl_uint index, const void *pointer);
void set_kernel_exec_info(api_call *call, cl_kernel_exec_info name, size_t size, const void *value);

// An NDRange as the application gives it.
typedef struct ndrange_request {
    cl_uint work_dim;
    const size_t *offset, *global, *local;
} ndrange_request;

// Checks all that a launch on the queue's device needs, but for the arguments. Returns the kernel's
// target for that device and fills `range`, which may have no items, or fails the call and returns
// NULL.
const kernel_target *check_launch(api_call *call, cl_command_queue queue, cl_kernel kernel,
                                  const ndrange_request *request, ndrange *range);
