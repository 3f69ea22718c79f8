// Building, compiling and linking. Each has finished, and has called its callback, when it returns.
#include "runtime/api/program.h"
#include "runtime/host/cancellation.h"

#include <stdlib.h>

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user_data);

static const struct {
    cl_int failure, bad_options;
} step_errors[] = {
    [STEP_BUILD] = {CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS},
    [STEP_COMPILE] = {CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_COMPILER_OPTIONS},
    [STEP_LINK] = {CL_LINK_PROGRAM_FAILURE, CL_INVALID_LINKER_OPTIONS},
};

static bool check_callback(api_call *call, build_callback callback, const void *user_data)
{
    return REQUIRE(call, callback || !user_data, CL_INVALID_VALUE,
                   "user_data is given without pfn_notify");
}

static bool check_program_devices(api_call *call, cl_program program, device_choice list)
{
    if (!check_device_list(call, list))
        return false;
    for (cl_uint i = 0; i < list.count; i++)
        if (!check_program_device(call, program, list.devices[i], "an entry of device_list"))
            return false;
    return true;
}

static cl_int run_step(api_call *call, cl_program program, const program_step *step)
{
    const char *obstacle = program_begin_step(program, step);
    if (obstacle)
        return api_fail(call, CL_INVALID_OPERATION, "%s", obstacle);

    byte_buffer log = {0};
    int cancellation = cancellation_defer();
    build_status status = program_run_step(program, step, &log);
    cancellation_allow(cancellation);
    if (log.size && log.data[log.size - 1] == '\n')
        bytes_truncate(&log, log.size - 1);
    if (status == BUILD_NO_MEMORY)
        api_out_of_memory(call);
    else if (status == BUILD_BAD_OPTIONS)
        api_fail_with_log(call, step_errors[step->kind].bad_options, bytes_text(&log));
    else if (status == BUILD_BAD_BINARY && step->kind == STEP_BUILD)
        api_fail_with_log(call, CL_INVALID_BINARY, bytes_text(&log));
    else if (status != BUILD_OK)
        api_fail_with_log(call, step_errors[step->kind].failure, bytes_text(&log));
    bytes_free(&log);
    return call->error;
}

// Whether the step ran, with or without success, as opposed to being refused.
static bool has_run(const api_call *call, const program_step *step)
{
    return call->error == CL_SUCCESS || call->error == step_errors[step->kind].failure;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, build_callback pfn_notify, void *user_data)
{
    api_call call = API_CALL;
    program_step step = {
        .kind = STEP_BUILD, .devices = {device_list, num_devices}, .options = options};
    if (!check_object(&call, program, OBJECT_PROGRAM, "program") ||
        !check_program_devices(&call, program, step.devices) ||
        !check_callback(&call, pfn_notify, user_data) ||
        !REQUIRE(&call, program->origin != ORIGIN_LINK, CL_INVALID_OPERATION,
                 "the program was made by clLinkProgram"))
        return call.error;
    run_step(&call, program, &step);
    if (pfn_notify && has_run(&call, &step))
        pfn_notify(program, user_data);
    return call.error;
}

static bool check_headers(api_call *call, cl_uint count, const cl_program *headers,
                          const char **names)
{
    if (!REQUIRE(call, !count == !headers && !count == !names, CL_INVALID_VALUE,
                 "input_headers and header_include_names must be NULL exactly if "
                 "num_input_headers is zero"))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!check_object_in_context(call, headers[i], OBJECT_PROGRAM,
                                     "an entry of input_headers") ||
            !REQUIRE(call, headers[i]->origin == ORIGIN_SOURCE, CL_INVALID_OPERATION,
                     "input_headers[%u] has no source", i) ||
            !REQUIRE(call, names[i], CL_INVALID_VALUE, "header_include_names[%u] is NULL", i))
            return false;
    return true;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers,
                        const cl_program *input_headers, const char **header_include_names,
                        build_callback pfn_notify, void *user_data)
{
    api_call call = API_CALL;
    program_step step = {
        .kind = STEP_COMPILE,
        .devices = {device_list, num_devices},
        .options = options,
        .header_count = num_input_headers,
    };
    if (!check_object(&call, program, OBJECT_PROGRAM, "program") ||
        !check_program_devices(&call, program, step.devices) ||
        !check_headers(&call, num_input_headers, input_headers, header_include_names) ||
        !check_callback(&call, pfn_notify, user_data) ||
        !REQUIRE(&call, program->origin == ORIGIN_SOURCE || program->origin == ORIGIN_IL,
                 CL_INVALID_OPERATION, "the program has neither source nor IL"))
        return call.error;

    source_file *headers = calloc(step.header_count + 1, sizeof *headers);
    if (!check_allocated(&call, headers))
        return call.error;
    for (cl_uint i = 0; i < num_input_headers; i++)
        headers[i] = (source_file){.name = header_include_names[i],
                                   .text = bytes_span(&input_headers[i]->source)};
    step.headers = headers;
    run_step(&call, program, &step);
    free(headers);
    if (pfn_notify && has_run(&call, &step))
        pfn_notify(program, user_data);
    return call.error;
}

static bool check_input_programs(api_call *call, const program_step *step)
{
    if (!REQUIRE(call, step->inputs && step->input_count, CL_INVALID_VALUE,
                 "input_programs is NULL or num_input_programs is zero"))
        return false;
    for (size_t i = 0; i < step->input_count; i++)
        if (!check_object_in_context(call, step->inputs[i], OBJECT_PROGRAM,
                                     "an entry of input_programs"))
            return false;
    return true;
}

// For each device, either all inputs or none have an object or a library, and some device has all.
static bool check_link_inputs(api_call *call, cl_program program, const program_step *step)
{
    bool has_work = false;
    for (cl_uint d = 0; d < program->target_count; d++) {
        size_t present = 0;
        for (size_t i = 0; i < step->input_count; i++) {
            unit *input = program_hold_link_input(step->inputs[i], program->targets[d].device);
            present += input != NULL;
            unit_drop(input);
        }
        if (!REQUIRE(call, present == 0 || present == step->input_count, CL_INVALID_OPERATION,
                     "only some of input_programs are compiled objects or libraries"))
            return false;
        has_work |= present != 0;
    }
    return REQUIRE(call, has_work, CL_INVALID_OPERATION,
                   "none of input_programs is a compiled object or a library");
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs,
                         const cl_program *input_programs, build_callback pfn_notify,
                         void *user_data, cl_int *errcode_ret)
{
    api_call call = API_CALL;
    program_step step = {
        .kind = STEP_LINK,
        .devices = {device_list, num_devices},
        .options = options,
        .inputs = input_programs,
        .input_count = num_input_programs,
    };
    if (!check_object(&call, context, OBJECT_CONTEXT, "context") ||
        !check_device_list(&call, step.devices) || !check_input_programs(&call, &step) ||
        !check_callback(&call, pfn_notify, user_data))
        return api_return(&call, NULL, errcode_ret);
    cl_program program = program_create(context, ORIGIN_LINK, step.devices);
    if (!check_allocated(&call, program))
        return api_return(&call, NULL, errcode_ret);

    if (check_link_inputs(&call, program, &step))
        run_step(&call, program, &step);
    // A link that ran and failed still gives a program, for the sake of its log.
    if (!has_run(&call, &step)) {
        object_release(&program->header);
        return api_return(&call, NULL, errcode_ret);
    }
    if (pfn_notify)
        pfn_notify(program, user_data);
    return api_return(&call, program, errcode_ret);
}

// The compiler is another process, which ends by itself when idle.
cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    api_call call = API_CALL;
    check_object(&call, platform, OBJECT_PLATFORM, "platform");
    return call.error;
}
