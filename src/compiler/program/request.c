#include "compiler/program/request.h"

#include "compiler/frontend/spirv/spirv.h"
#include "compiler/frontend/unit.h"
#include "compiler/program/generate.h"
#include "protocol/message.h"
#include "protocol/record.h"

static program_binary *parse_input(compiler_job *job, byte_span image)
{
    program_binary *binary;
    if (binary_parse_annexed(image, &binary) != BUILD_OK)
        job_error(job, NULL, "the program binary is damaged");
    return binary;
}

static bool compile_source(compiler_job *job, byte_span request, const build_options *options,
                           program_unit *unit)
{
    byte_span source = record_get(request, REQUEST_TAG_SOURCE);
    if (spirv_is_module(source))
        return unit_translate(job, source, options, unit);
    VECTOR(source_file) headers = {0};
    for (byte_span rest = request, header; record_next(&rest, REQUEST_TAG_HEADER, &header);)
        VECTOR_PUSH(&job->memory, &headers, source_file_read(header));
    source_file file = {.name = record_get_string(request, REQUEST_TAG_SOURCE_PATH),
                        .text = source};
    return unit_compile(job, file, headers.items, headers.count, options, unit);
}

static bool link_inputs(compiler_job *job, byte_span request, const build_options *options,
                        program_unit *unit)
{
    VECTOR(program_unit) inputs = {0};
    for (byte_span image; record_next(&request, REQUEST_TAG_INPUT, &image);) {
        program_binary *binary = parse_input(job, image);
        program_unit input;
        bool readable = binary && unit_read(job, binary, &input);
        binary_free(binary);
        if (!readable)
            return false;
        VECTOR_PUSH(&job->memory, &inputs, input);
    }
    return unit_link(job, inputs.items, inputs.count, options->flags, unit);
}

static bool make_unit(compiler_job *job, request_kind kind, byte_span request,
                      const build_options *options, program_unit *unit)
{
    bool made = record_count(request, REQUEST_TAG_INPUT)
                    ? link_inputs(job, request, options, unit)
                    : compile_source(job, request, options, unit);
    if (!made || kind == REQUEST_COMPILE || (options->flags & OPTION_CREATE_LIBRARY))
        return made;
    return unit_make_executable(job, unit);
}

static void make_binary(compiler_job *job, request_kind kind, byte_span request,
                        byte_buffer *output)
{
    const char *text = record_get_string(request, REQUEST_TAG_OPTIONS);
    build_options options;
    program_unit unit;
    if (options_parse(text, request_stage(kind), &options, &job->log) == BUILD_OK &&
        make_unit(job, kind, request, &options, &unit))
        unit_write(&unit, text, output);
    else
        job->failed = true;
    options_free(&options);
}

static void make_code(compiler_job *job, byte_span request, byte_buffer *output)
{
    program_binary *binary = parse_input(job, record_get(request, REQUEST_TAG_INPUT));
    generate_order order = {
        .binary = binary,
        .kernel = record_get_string(request, REQUEST_TAG_KERNEL),
        .cpu = record_get_string(request, REQUEST_TAG_CPU),
        .source_folder = record_get_string(request, REQUEST_TAG_SOURCE_FOLDER),
        .form = OUTPUT_SHARED_OBJECT,
    };
    record_get_object(request, REQUEST_TAG_VARIANT, &order.facts, sizeof order.facts);
    variant_range range;
    if (record_count(request, REQUEST_TAG_RANGE)) {
        record_get_object(request, REQUEST_TAG_RANGE, &range, sizeof range);
        order.range = &range;
        order.arguments = record_get(request, REQUEST_TAG_ARGUMENTS);
    }
    if (binary)
        generate_kernel(job, &order, output);
    binary_free(binary);
}

void request_run(compiler_job *job, byte_span request, byte_buffer *output)
{
    request_kind kind = record_get_number(request, REQUEST_TAG_KIND);
    if (kind == REQUEST_GENERATE)
        make_code(job, request, output);
    else
        make_binary(job, kind, request, output);
}
