#include "compiler/program/offline.h"

#include "base/numbers.h"
#include "compiler/frontend/unit.h"
#include "compiler/program/generate.h"
#include "compiler/program/guard.h"
#include "compiler/program/request.h"
#include "protocol/message.h"
#include "protocol/record.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: weft-compiler [OPTION]... FILE\n"
    "Compiles OpenCL C source, SPIR-V or a program binary to standard output.\n"
    "\n"
    "  --emit FORM         ir (default), assembly, shared, front-end or binary\n"
    "  --options TEXT      as for clBuildProgram\n"
    "  --kernel NAME       default: each kernel in turn\n"
    "  --cpu NAME          sse2, avx, avx2, avx512 or aarch64; default: this machine's\n"
    "  --local-size X,Y,Z  the size of every group; Y and Z default to 1\n"
    "  --width LANES       instead of the cost model's choice\n"
    "  --flags LIST        of small-ids, small-buffers, disjoint, streaming, quick, reference and\n"
    "                      no-offset, with commas between\n"
    "  --word OFFSET=VALUE four known bytes of the argument block\n";

enum {
    EXIT_USAGE = 2,
    // These continue output_form.
    OUTPUT_FRONT_END = OUTPUT_SHARED_OBJECT + 1,
    OUTPUT_BINARY,
};

static const char *const form_names[] = {"ir", "assembly", "shared", "front-end", "binary"};
// In the order of the bits of variant_flags.
static const char *const flag_names[] = {"small-ids", "small-buffers", "disjoint", "streaming",
                                         "quick",     "reference",     "no-offset"};

typedef struct command {
    const char *path, *options;
    int form;
    generate_order order;
    int exit_code;
} command;

static int find_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return (int)i;
    return -1;
}

static bool read_flags(char *list, uint32_t *flags)
{
    for (const char *name; (name = strsep(&list, ","));) {
        int bit = find_name(flag_names, COUNT_OF(flag_names), name);
        if (bit < 0)
            return false;
        *flags |= 1U << bit;
    }
    return true;
}

// Returns how many it read, or zero if the text is anything but such a list.
static size_t read_numbers(const char *text, char separator, uint32_t *numbers, size_t limit)
{
    for (size_t count = 0; count < limit;) {
        char *end;
        unsigned long long number = strtoull(text, &end, 0);
        if (end == text || number > UINT32_MAX || (*end && *end != separator))
            return 0;
        numbers[count++] = (uint32_t)number;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static bool read_fact(int option, char *value, variant *facts)
{
    uint32_t numbers[3] = {1, 1, 1};
    switch (option) {
    case 'f':
        return read_flags(value, &facts->flags);
    case 'w':
        return read_numbers(value, 0, &facts->forced_width, 1) &&
               is_power_of_two(facts->forced_width);
    case 'l':
        if (!read_numbers(value, ',', numbers, 3))
            return false;
        memcpy(facts->local_size, numbers, sizeof numbers);
        return numbers[0] && numbers[1] && numbers[2];
    case 'v':
        if (facts->word_count == VARIANT_MAX_WORDS || read_numbers(value, '=', numbers, 2) != 2)
            return false;
        facts->words[facts->word_count++] = (variant_word){numbers[0], numbers[1]};
        return true;
    default:
        return false;
    }
}

static bool read_command_line(int argc, char **argv, command *wanted)
{
    static const struct option known[] = {
        {"emit", required_argument, NULL, 'e'},
        {"options", required_argument, NULL, 'o'},
        {"kernel", required_argument, NULL, 'k'},
        {"cpu", required_argument, NULL, 'c'},
        {"local-size", required_argument, NULL, 'l'},
        {"width", required_argument, NULL, 'w'},
        {"flags", required_argument, NULL, 'f'},
        {"word", required_argument, NULL, 'v'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'e')
            wanted->form = find_name(form_names, COUNT_OF(form_names), optarg);
        else if (option == 'o')
            wanted->options = optarg;
        else if (option == 'k')
            wanted->order.kernel = optarg;
        else if (option == 'c')
            wanted->order.cpu = optarg;
        else if (!read_fact(option, optarg, &wanted->order.facts))
            return false;
    }
    wanted->path = argv[optind];
    return wanted->form >= 0 && optind == argc - 1;
}

// Returns NULL if the job has failed.
static program_binary *build_file(compiler_job *job, const command *wanted)
{
    byte_buffer contents = {0}, request = {0}, image = {0};
    program_binary *binary = NULL;
    int file = strcmp(wanted->path, "-") == 0 ? STDIN_FILENO : open(wanted->path, O_RDONLY);
    if (file < 0 || !bytes_read_file(&contents, file, BUILD_MAX_SOURCE_BYTES)) {
        job_error(job, NULL, "cannot read %s: %s", wanted->path, strerror(errno ? errno : EFBIG));
    } else if (binary_parse(bytes_span(&contents), &binary) != BUILD_OK) {
        record_put_number(&request, REQUEST_TAG_KIND, REQUEST_BUILD);
        record_put_string(&request, REQUEST_TAG_OPTIONS, wanted->options);
        record_put(&request, REQUEST_TAG_SOURCE, bytes_span(&contents));
        request_run(job, bytes_span(&request), &image);
        binary_parse(bytes_span(&image), &binary);
    }
    bytes_free(&contents);
    bytes_free(&request);
    bytes_free(&image);
    return binary;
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
    } else {
        generate_order order = wanted->order;
        order.binary = binary;
        order.form = wanted->form;
        if (order.kernel)
            generate_kernel(job, &order, output);
        for (uint32_t i = 0; !wanted->order.kernel && i < binary->kernel_count; i++) {
            order.kernel = binary->kernels[i].name;
            generate_kernel(job, &order, output);
        }
    }
}

static void *run_command(void *argument)
{
    command *wanted = argument;
    compiler_job job;
    byte_buffer output = {0};
    job_open(&job);
    program_binary *binary = build_file(&job, wanted);
    if (binary)
        write_program(&job, wanted, binary, &output);
    if (!job.failed && !span_write_file(bytes_span(&output), STDOUT_FILENO))
        job_error(&job, NULL, "cannot write the output: %s", strerror(errno));
    fputs(bytes_text(&job.log), stderr);
    wanted->exit_code = job.failed ? EXIT_FAILURE : EXIT_SUCCESS;
    binary_free(binary);
    bytes_free(&output);
    job_close(&job);
    return NULL;
}

int offline_run(int argc, char **argv)
{
    command wanted = {.exit_code = EXIT_FAILURE};
    if (!read_command_line(argc, argv, &wanted)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    pthread_t worker;
    if (guard_start_thread(&worker, run_command, &wanted))
        pthread_join(worker, NULL);
    return wanted.exit_code;
}
