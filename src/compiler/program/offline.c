#include "compiler/program/offline.h"

#include "base/text.h"
#include "compiler/frontend/unit.h"
#include "compiler/program/command.h"
#include "compiler/program/guard.h"
#include "compiler/program/request.h"
#include "protocol/message.h"
#include "protocol/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_input(compiler_job *job, const char *path, byte_buffer *contents)
{
    errno = EFBIG;
    int file = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY);
    if (file < 0 || !bytes_read_file(contents, file, BUILD_MAX_SOURCE_BYTES))
        job_error(job, NULL, "cannot read %s: %s", path, strerror(errno));
    return !job->failed;
}

// Returns NULL if the job has failed.
static program_binary *build_input(compiler_job *job, const command *wanted, byte_span contents)
{
    byte_buffer request = {0}, image = {0};
    record_put_number(&request, REQUEST_TAG_KIND, REQUEST_BUILD);
    record_put_string(&request, REQUEST_TAG_OPTIONS, wanted->options.data);
    record_put(&request, binary_has_magic(contents) ? REQUEST_TAG_INPUT : REQUEST_TAG_SOURCE,
               contents);
    if (strcmp(wanted->path, "-") != 0)
        record_put_string(&request, REQUEST_TAG_SOURCE_PATH, wanted->path);

    program_binary *binary;
    if (binary_parse(contents, &binary) != BUILD_OK && binary_has_magic(contents)) {
        job_error(job, NULL, "the program binary is damaged");
    } else if (!binary || binary->kind != BINARY_EXECUTABLE) {
        binary_free(binary);
        request_run(job, bytes_span(&request), &image);
        binary_parse_annexed(bytes_span(&image), &binary);
    }
    bytes_free(&request);
    bytes_free(&image);
    return binary;
}

// Every launch of a kernel that requires a local size has it.
static void write_kernel(compiler_job *job, generate_order order, byte_buffer *output)
{
    const kernel_signature *kernel = binary_find_kernel(order.binary, order.kernel);
    if (kernel && !order.facts.local_size[0])
        memcpy(order.facts.local_size, kernel->required_local_size, sizeof order.facts.local_size);
    generate_kernel(job, &order, output);
}

static void write_kernels(compiler_job *job, const command *wanted, const program_binary *binary,
                          byte_buffer *output)
{
    generate_order order = wanted->order;
    order.binary = binary;
    order.form = wanted->form;
    if (order.kernel) {
        write_kernel(job, order, output);
    } else if (binary->kernel_count == 0) {
        job_error(job, NULL, "the program has no kernel");
    } else if (binary->kernel_count > 1 && order.form == OUTPUT_SHARED_OBJECT) {
        job_error(job, NULL, "a shared object holds one kernel: choose it with --kernel");
    } else {
        for (uint32_t i = 0; i < binary->kernel_count; i++) {
            order.kernel = binary->kernels[i].name;
            write_kernel(job, order, output);
        }
    }
}

static void write_program(compiler_job *job, const command *wanted, const program_binary *binary,
                          byte_buffer *output)
{
    if (wanted->form == OUTPUT_BINARY) {
        bytes_append(output, binary->image.data, binary->image.size);
    } else if (wanted->form == OUTPUT_FRONT_END) {
        LLVMModuleRef module = unit_parse_bitcode(job, binary->bitcode);
        if (module)
            generate_print_module(module, output);
    } else if (wanted->form != OUTPUT_CHECK) {
        write_kernels(job, wanted, binary, output);
    }
    if (!job->failed && wanted->form > OUTPUT_SHARED_OBJECT && wanted->order.kernel &&
        !binary_find_kernel(binary, wanted->order.kernel))
        job_error(job, NULL, "the program has no kernel '%s'", wanted->order.kernel);
}

static void write_output(compiler_job *job, const command *wanted, byte_span output)
{
    const char *path = wanted->output_path;
    if (wanted->form == OUTPUT_CHECK)
        return;
    int file = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666) : STDOUT_FILENO;
    if (file < 0 || !span_write_file(output, file) || close(file) != 0)
        job_error(job, NULL, "cannot write %s: %s", path ? path : "the output", strerror(errno));
}

static void *run_command(void *argument)
{
    const command *wanted = argument;
    compiler_job job;
    byte_buffer input = {0}, output = {0};
    job_open(&job);
    program_binary *binary = read_input(&job, wanted->path, &input)
                                 ? build_input(&job, wanted, bytes_span(&input))
                                 : NULL;
    if (binary)
        write_program(&job, wanted, binary, &output);
    if (wanted->form != OUTPUT_BINARY && wanted->form != OUTPUT_SHARED_OBJECT)
        text_clean_buffer(&output, wanted->form == OUTPUT_REPORT ? TEXT_LINES : TEXT_LISTING);
    if (!job.failed)
        write_output(&job, wanted, bytes_span(&output));
    text_clean_buffer(&job.log, TEXT_LINES);
    fputs(bytes_text(&job.log), stderr);
    binary_free(binary);
    exit(job.failed ? EXIT_FAILURE : EXIT_SUCCESS);
}

int offline_run(int argc, char **argv)
{
    command wanted = command_read(argc, argv);
    pthread_t worker;
    if (guard_start_thread(&worker, run_command, &wanted))
        pthread_join(worker, NULL);
    return EXIT_FAILURE;
}
