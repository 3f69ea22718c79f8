#include "compiler/program/command.h"

#include "base/numbers.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: %s [OPTION]... FILE\n"
    "Compiles OpenCL C source, SPIR-V or a program binary. FILE may be - for standard input.\n"
    "\n"
    "  -o, --output FILE   instead of standard output\n"
    "  --emit FORM         check (only diagnostics, or with -o the binary), binary, front-end, "
    "ir,\n"
    "                      assembly, report or shared\n"
    "  --report            say what the vectoriser makes of each line, and why; without --flags,\n"
    "                      for a launch on small, disjoint buffers\n"
    "  --options TEXT      as for clBuildProgram\n"
    "  --kernel NAME       default: each kernel in turn\n"
    "  --cpu NAME          sse2, avx, avx2, avx512 or aarch64; default: this machine's\n"
    "  --local-size X,Y,Z  the size of every group; Y and Z default to 1\n"
    "  --width LANES       instead of the cost model's choice\n"
    "  --flags LIST        of small-ids, small-buffers, disjoint, streaming, quick, reference,\n"
    "                      no-offset, races and checked, with commas between\n"
    "  --word OFFSET=VALUE four known bytes of the argument block\n";

enum {
    EXIT_USAGE = 2
};

static const char *const form_names[] = {"ir",        "assembly", "report", "shared",
                                         "front-end", "binary",   "check"};
// In the order of the bits of variant_flags.
static const char *const flag_names[] = {"small-ids", "small-buffers", "disjoint",
                                         "streaming", "quick",         "reference",
                                         "no-offset", "races",         "checked"};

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

static bool read_option(int option, char *value, command *wanted)
{
    switch (option) {
    case 'e':
        wanted->form = find_name(form_names, COUNT_OF(form_names), value);
        return wanted->form >= 0;
    case 'r':
        wanted->form = OUTPUT_REPORT;
        return true;
    case 'o':
        wanted->output_path = value;
        return true;
    case 'b':
        wanted->options = value;
        return true;
    case 'k':
        wanted->order.kernel = value;
        return true;
    case 'c':
        wanted->order.cpu = value;
        return true;
    default:
        return read_fact(option, value, &wanted->order.facts);
    }
}

static _Noreturn void refuse(const char *program)
{
    fprintf(stderr, "Try '%s --help'.\n", program);
    exit(EXIT_USAGE);
}

command command_read(int argc, char **argv)
{
    static const struct option known[] = {
        {"emit", required_argument, NULL, 'e'},    {"report", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},          {"output", required_argument, NULL, 'o'},
        {"options", required_argument, NULL, 'b'}, {"kernel", required_argument, NULL, 'k'},
        {"cpu", required_argument, NULL, 'c'},     {"local-size", required_argument, NULL, 'l'},
        {"width", required_argument, NULL, 'w'},   {"flags", required_argument, NULL, 'f'},
        {"word", required_argument, NULL, 'v'},    {0},
    };
    command wanted = {.form = OUTPUT_IR};
    for (int option, row = 0; (option = getopt_long(argc, argv, "ho:", known, &row)) != -1;) {
        if (option == 'h')
            exit(printf(usage, argv[0]) < 0);
        if (option == '?')
            refuse(argv[0]);
        if (!read_option(option, optarg, &wanted)) {
            fprintf(stderr, "%s: wrong value for --%s\n", argv[0], known[row].name);
            refuse(argv[0]);
        }
    }
    if (optind != argc - 1) {
        fprintf(stderr, "%s: name exactly one file\n", argv[0]);
        refuse(argv[0]);
    }
    wanted.path = argv[optind];
    uint32_t *flags = &wanted.order.facts.flags;
    if (wanted.form == OUTPUT_REPORT && *flags & (VARIANT_REFERENCE | VARIANT_CHECKED)) {
        fprintf(stderr, "%s: there is no report on reference or checked code\n", argv[0]);
        refuse(argv[0]);
    }
    if (wanted.form == OUTPUT_REPORT && !*flags)
        *flags = VARIANT_SMALL_IDS | VARIANT_SMALL_BUFFERS | VARIANT_DISJOINT_BUFFERS |
                 VARIANT_NO_OFFSET;
    return wanted;
}
