#include "runtime/core/program.h"

#include "base/text.h"
#include "runtime/build/build.h"

#include <stdlib.h>
#include <string.h>

static step_record *record_create(const char *options)
{
    size_t length = options ? strlen(options) : 0;
    step_record *record = calloc(1, sizeof *record + length + 1);
    if (record) {
        atomic_init(&record->holds, 1);
        memcpy(record->options, options ? options : "", length);
    }
    return record;
}

void step_record_hold(step_record *record)
{
    if (record)
        atomic_fetch_add(&record->holds, 1);
}

void step_record_drop(step_record *record)
{
    if (record && atomic_fetch_sub(&record->holds, 1) == 1) {
        bytes_free(&record->log);
        free(record);
    }
}

static void destroy(object *self)
{
    cl_program program = (cl_program)self;
    for (cl_uint i = 0; i < program->target_count; i++) {
        step_record_drop(program->targets[i].record);
        unit_drop(program->targets[i].result);
    }
    bytes_free(&program->source);
    bytes_free(&program->il);
    free(program);
}

cl_program program_create(cl_context context, program_origin origin, device_choice devices)
{
    if (!devices.count)
        devices = (device_choice){context->devices, context->device_count};
    cl_program program = calloc(1, sizeof *program + devices.count * sizeof program->targets[0]);
    if (!program)
        return NULL;
    object_init(&program->header, OBJECT_PROGRAM, context, destroy);
    program->origin = origin;
    program->target_count = devices.count;
    for (cl_uint i = 0; i < devices.count; i++)
        program->targets[i] = (program_target){devices.devices[i], CL_BUILD_NONE, NULL, NULL};
    return program;
}

program_target *program_find_target(cl_program program, cl_device_id device)
{
    for (cl_uint i = 0; i < program->target_count; i++)
        if (program->targets[i].device == device)
            return &program->targets[i];
    return NULL;
}

unit *program_target_executable(const program_target *target)
{
    bool built =
        target->status == CL_BUILD_SUCCESS && target->result->binary->kind == BINARY_EXECUTABLE;
    return built ? target->result : NULL;
}

unit *program_hold_executable(cl_program program)
{
    unit *found = NULL;
    lock_acquire(&program->state_lock);
    for (cl_uint i = 0; i < program->target_count && !found; i++)
        found = unit_hold(program_target_executable(&program->targets[i]));
    lock_release(&program->state_lock);
    return found;
}

unit *program_hold_link_input(cl_program program, cl_device_id device)
{
    const program_target *target = program_find_target(program, device);
    if (!target)
        return NULL;
    unit *found = NULL;
    lock_acquire(&program->state_lock);
    if (target->status != CL_BUILD_IN_PROGRESS && target->result &&
        target->result->binary->kind != BINARY_EXECUTABLE)
        found = unit_hold(target->result);
    lock_release(&program->state_lock);
    return found;
}

// Steps

// What is built for a device serves its sub-devices too.
static bool is_chosen(const program_step *step, const program_target *target)
{
    for (cl_uint i = 0; i < step->devices.count; i++)
        if (device_is_within(target->device, step->devices.devices[i]))
            return true;
    return step->devices.count == 0;
}

const char *program_begin_step(cl_program program, const program_step *step)
{
    const char *obstacle = NULL;
    lock_acquire(&program->state_lock);
    if (program->attached_kernels)
        obstacle = "kernel objects are attached to the program";
    program_target *end = program->targets + program->target_count;
    for (program_target *target = program->targets; target < end; target++)
        if (is_chosen(step, target) && target->status == CL_BUILD_IN_PROGRESS)
            obstacle = "an earlier build of the program has not completed";
    for (program_target *target = program->targets; target < end && !obstacle; target++)
        if (is_chosen(step, target))
            target->status = CL_BUILD_IN_PROGRESS;
    lock_release(&program->state_lock);
    return obstacle;
}

// The binaries that a step starts from for one device, and what it made of them. All devices run
// the same code, so a device whose inputs are those of the one before shares the result.
typedef struct attempt {
    unit **inputs; // held
    const program_binary **binaries;
    size_t input_count;
    bool done;
    build_status status;
    step_record *record;
    unit *result;
} attempt;

// Returns false if a link has nothing for this device.
static bool gather_inputs(attempt *state, const program_step *step, const program_target *target)
{
    for (size_t i = 0; i < state->input_count; i++) {
        unit *input = step->kind == STEP_LINK
                          ? program_hold_link_input(step->inputs[i], target->device)
                          : unit_hold(target->result);
        if (!input)
            return false;
        state->done &= input == state->inputs[i];
        unit_drop(state->inputs[i]);
        state->inputs[i] = input;
        state->binaries[i] = input->binary;
    }
    return true;
}

static build_status call_compiler(cl_program program, const program_step *step,
                                  const attempt *state, program_binary **binary)
{
    byte_span source = bytes_span(&program->source);
    byte_buffer *log = &state->record->log;
    if (step->kind == STEP_LINK)
        return build_link(state->binaries, state->input_count, step->options, binary, log);
    if (step->kind == STEP_COMPILE)
        return build_compile(source, step->headers, step->header_count, step->options, binary, log);
    if (program->origin == ORIGIN_BINARY)
        return build_from_binary(state->binaries[0], step->options, binary, log);
    return build_from_source(source, step->options, binary, log);
}

static void run_attempt(cl_program program, const program_step *step, attempt *state)
{
    step_record_drop(state->record);
    unit_drop(state->result);
    state->result = NULL;
    state->done = true;
    state->record = record_create(step->options);
    program_binary *binary = NULL;
    state->status = state->record ? call_compiler(program, step, state, &binary) : BUILD_NO_MEMORY;
    if (state->record)
        text_clean_buffer(&state->record->log, TEXT_LINES);
    if (state->status != BUILD_OK)
        return;
    state->result = unit_create(binary, program->header.context->options.build_flags);
    if (!state->result)
        state->status = BUILD_NO_MEMORY;
}

static void store_result(cl_program program, program_target *target, cl_build_status status,
                         const attempt *state)
{
    step_record_hold(state->record);
    lock_acquire(&program->state_lock);
    program_target old = *target;
    target->status = status;
    target->record = state->record;
    // A program that was made from a binary has nothing else to be built from again.
    bool keeps_binary = !state->result && program->origin == ORIGIN_BINARY;
    target->result = unit_hold(keeps_binary ? old.result : state->result);
    lock_release(&program->state_lock);
    step_record_drop(old.record);
    unit_drop(old.result);
}

build_status program_run_step(cl_program program, const program_step *step,
                              byte_buffer *failure_log)
{
    size_t count = step->kind == STEP_LINK ? step->input_count : program->origin == ORIGIN_BINARY;
    attempt state = {
        .inputs = calloc(count + 1, sizeof *state.inputs),
        .binaries = calloc(count + 1, sizeof *state.binaries),
        .input_count = count,
    };
    if (!state.inputs || !state.binaries) {
        state.input_count = 0;
        state.status = BUILD_NO_MEMORY;
        state.done = true;
    }

    build_status first_failure = BUILD_OK;
    for (cl_uint i = 0; i < program->target_count; i++) {
        program_target *target = &program->targets[i];
        if (!is_chosen(step, target))
            continue;
        if (!gather_inputs(&state, step, target)) {
            store_result(program, target, CL_BUILD_NONE, &(attempt){0});
            continue;
        }
        if (!state.done)
            run_attempt(program, step, &state);
        store_result(program, target, state.result ? CL_BUILD_SUCCESS : CL_BUILD_ERROR, &state);
        if (first_failure == BUILD_OK && state.status != BUILD_OK) {
            first_failure = state.status;
            if (state.record)
                bytes_printf(failure_log, "%s", bytes_text(&state.record->log));
        }
    }

    for (size_t i = 0; i < state.input_count; i++)
        unit_drop(state.inputs[i]);
    free(state.inputs);
    free(state.binaries);
    step_record_drop(state.record);
    unit_drop(state.result);
    return first_failure;
}
