// Command buffers: commands that are checked and made once, and run many times.
//
// A step is an ordinary command that never enters the graph. Enqueueing the buffer makes one
// command, which runs the steps in the order of their recording; that satisfies every sync point.
// Steps and finalised recordings never change, so an update cannot affect what is already enqueued.
#pragma once

#include "runtime/core/kernel.h"
#include "runtime/queue/command.h"
#include "weft/command_buffer.h"

enum {
    COMMAND_BUFFER_CAPABILITIES = CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                                  CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR |
                                  CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR,
    COMMAND_BUFFER_MUTABLE_FIELDS =
        CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
        CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
        CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
    COMMAND_BUFFER_MAX_PROPERTIES = 2 * 2 + 1,
};

// What a launch was made from, kept so that it can be made again with changes.
typedef struct dispatch {
    cl_kernel arguments; // a clone that only the step refers to; NULL for other commands
    cl_uint dimensions;
    size_t offset[3], global[3], local[3]; // a local size of zeros leaves it to the driver
} dispatch;

typedef struct buffer_step {
    atomic_uint holds;
    command *work;
    dispatch source;
} buffer_step;

typedef struct recording {
    atomic_uint holds;
    atomic_bool tiny;  // as its last run found
    size_t incomplete; // steps whose kernel has an argument that is not set
    size_t count, capacity;
    buffer_step **steps;
} recording;

struct _cl_mutable_command_khr {
    object header;
    cl_command_buffer_khr buffer; // owns it
    cl_mutable_command_khr older;
    cl_kernel kernel; // held
    size_t index;     // of its step
    cl_mutable_dispatch_fields_khr fields;
    cl_properties properties[COMMAND_BUFFER_MAX_PROPERTIES]; // as given, with the final zero
    size_t property_length;
};

struct _cl_command_buffer_khr {
    object header;
    cl_command_queue queue;    // held
    cl_command_queue recorder; // enqueueing here makes a command and does not submit it
    cl_command_buffer_flags_khr flags;
    cl_bitfield asserts;
    cl_properties properties[COMMAND_BUFFER_MAX_PROPERTIES]; // as given, with the final zero
    size_t property_length;
    atomic_bool finalised;
    lock run_lock;   // a step has room for one run at a time
    lock state_lock; // guards the rest
    recording *current;
    cl_mutable_command_khr newest_handle;
};

// Each function here that allocates returns NULL or false when memory runs out.

cl_command_buffer_khr command_buffer_create(cl_command_queue queue);

// Takes the command, which may be NULL, and the kernel of `source`, even if it fails.
buffer_step *step_create(command *work, const dispatch *source);
// Takes the step, even if it fails, and gives its index.
bool command_buffer_append(cl_command_buffer_khr buffer, buffer_step *step, size_t *index);
size_t command_buffer_length(cl_command_buffer_khr buffer);

// Makes a handle with no step or properties yet. Release it, or give it to the buffer.
cl_mutable_command_khr mutable_command_create(cl_command_buffer_khr buffer, cl_kernel kernel);
void command_buffer_keep_handle(cl_command_buffer_khr buffer, cl_mutable_command_khr handle);
// A copy of what the handle's step was made from, without the arguments.
dispatch mutable_command_sizes(cl_mutable_command_khr handle);

// Returns the current recording, held.
recording *command_buffer_hold_recording(cl_command_buffer_khr buffer);
void recording_drop(recording *self);

// To update a buffer: copy its recording, replace steps in the copy, and swap the two. The swap
// fails if another thread's came first. It keeps the caller's holds as they are.
recording *recording_copy(const recording *original);
void recording_replace(recording *self, size_t index, buffer_step *step);
bool command_buffer_swap(cl_command_buffer_khr buffer, recording *original, recording *updated);

// Makes the command that runs a recording, and takes the caller's hold on that.
command *command_buffer_replay(const command_request *request, cl_command_buffer_khr buffer,
                               recording *steps);
