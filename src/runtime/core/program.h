// Programs: source text, SPIR-V or binaries, and the state of their build for each device.
//
// A step (build, compile or link) claims its targets, runs with no lock held, and then stores its
// result. No step can begin while kernels are attached, so what a kernel refers to stays as it is.
#pragma once

#include "runtime/core/context.h"
#include "runtime/core/unit.h"

typedef enum program_origin {
    ORIGIN_SOURCE,
    ORIGIN_IL,
    ORIGIN_BINARY,
    ORIGIN_LINK,
} program_origin;

typedef struct program_target {
    cl_device_id device; // the context holds it
    cl_build_status status;
    struct step_record *record; // of the last step; NULL before the first
    unit *result;               // held; NULL when there is no binary
} program_target;

// What the targets of one step share.
typedef struct step_record {
    atomic_uint holds;
    byte_buffer log;
    char options[];
} step_record;

// Both accept NULL.
void step_record_hold(step_record *record);
void step_record_drop(step_record *record);

struct _cl_program {
    object header;
    program_origin origin;
    byte_buffer source; // OpenCL C, or SPIR-V with its specialisation constants set
    byte_buffer il;     // as the application gave it
    lock state_lock;    // guards the rest, but for the list of devices
    unsigned attached_kernels;
    cl_uint target_count;
    program_target targets[];
};

// Some of a program's devices. NULL and zero stand for all of them.
typedef struct device_choice {
    const cl_device_id *devices;
    cl_uint count;
} device_choice;

typedef enum step_kind {
    STEP_BUILD,
    STEP_COMPILE,
    STEP_LINK,
} step_kind;

typedef struct program_step {
    step_kind kind;
    device_choice devices;
    const char *options; // may be NULL
    const source_file *headers;
    size_t header_count;
    const cl_program *inputs; // of a link
    size_t input_count;
} program_step;

// Returns NULL when memory runs out.
cl_program program_create(cl_context context, program_origin origin, device_choice devices);

// Returns NULL if the device is not one of the program's.
program_target *program_find_target(cl_program program, cl_device_id device);

// With the lock held: the target's unit if it is a built executable, or else NULL.
unit *program_target_executable(const program_target *target);
// Returns, held, the executable of the first device that has one, or NULL.
unit *program_hold_executable(cl_program program);
// Returns, held, the device's object or library, or NULL if it has neither.
unit *program_hold_link_input(cl_program program, cl_device_id device);

// Marks the step's targets as in progress. Returns NULL, or why the step cannot begin.
const char *program_begin_step(cl_program program, const program_step *step);
// Runs a step that has begun. A link passes over devices for which its inputs have no binaries.
// Returns the first failure, and appends its log to `failure_log`.
build_status program_run_step(cl_program program, const program_step *step,
                              byte_buffer *failure_log);
