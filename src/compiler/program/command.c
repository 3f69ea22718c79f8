#include "compiler/program/command.h"

#include "base/numbers.h"
#include "base/text.h"
#include "compiler/program/targets.h"
#include "compiler/simd/simd.h"
#include "weft/launch.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: %s [OPTION]... FILE\n"
    "Compiles OpenCL C source, SPIR-V or a program binary. FILE may be - for standard input.\n"
    "\n"
    "  -o, --output FILE   instead of standard output, which - also stands for\n"
    "  --emit FORM         check (only diagnostics, or with -o the binary), binary, front-end, "
    "ir,\n"
    "                      assembly, report or shared\n"
    "  --report            say what the vectoriser makes of each line, and why; without --flags,\n"
    "                      for a launch on small, disjoint buffers\n"
    "  --options TEXT      as for clBuildProgram\n"
    "  -D NAME[=VALUE], -I FOLDER\n"
    "                      short for those build options\n"
    "  --kernel NAME       default: each kernel in turn\n"
    "  --cpu NAME          sse2, avx, avx2, avx512, aarch64, sve128, sve256, sve512, or an Arm\n"
    "                      core such as neoverse-v1; default: this machine's\n"
    "  --local-size X,Y,Z  the size of every group; Y and Z default to 1\n"
    "  --width LANES       instead of the cost model's choice\n"
    "  --schedule NUMBER   one of the close schedules that a launch would measure; default: 0\n"
    "  --flags LIST        of small-ids, small-buffers, disjoint, streaming, quick, reference,\n"
    "                      no-offset, races, checked, rounded-1d to -3d, short-0 and short-1,\n"
    "                      with commas between\n"
    "  --word OFFSET=VALUE four known bytes of the argument block\n";

enum {
    EXIT_USAGE = 2
};

static const char *const form_names[] = {"ir",        "assembly", "report", "shared",
                                         "front-end", "binary",   "check"};
// In the order of the bits of variant_flags.
static const char *const flag_names[] = {"small-ids", "small-buffers", "disjoint",   "streaming",
                                         "quick",     "reference",     "no-offset",  "races",
                                         "checked",   "rounded-1d",    "rounded-2d", "rounded-3d",
                                         "short-0",   "short-1"};

static int find_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return (int)i;
    return -1;
}

static bool read_flags(const char *list, uint32_t *flags)
{
    char *copy = strdup(list), *rest = copy;
    int bit = -1;
    for (const char *name; (name = strsep(&rest, ","));) {
        bit = find_name(flag_names, COUNT_OF(flag_names), name);
        if (bit < 0)
            break;
        *flags |= 1U << bit;
    }
    free(copy);
    return bit >= 0;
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

static bool is_group_size(const uint32_t size[3])
{
    uint64_t items = 1;
    for (int i = 0; i < 3 && items <= WEFT_MOST_GROUP_ITEMS; i++)
        items *= size[i];
    return items > 0 && items <= WEFT_MOST_GROUP_ITEMS;
}

static bool read_fact(int option, const char *value, variant *facts)
{
    uint32_t numbers[3] = {1, 1, 1};
    switch (option) {
    case 'f':
        return read_flags(value, &facts->flags);
    case 'w':
        return read_numbers(value, 0, &facts->forced_width, 1) &&
               is_power_of_two(facts->forced_width) && facts->forced_width <= SIMD_MAX_WIDTH;
    case 's':
        return read_numbers(value, 0, &facts->schedule, 1) && facts->schedule < WEFT_MOST_SCHEDULES;
    case 'l':
        if (!read_numbers(value, ',', numbers, 3))
            return false;
        memcpy(facts->local_size, numbers, sizeof numbers);
        return is_group_size(numbers);
    case 'v':
        if (facts->word_count == VARIANT_MAX_WORDS || read_numbers(value, '=', numbers, 2) != 2 ||
            numbers[0] % 4)
            return false;
        facts->words[facts->word_count++] = (variant_word){numbers[0], numbers[1]};
        return true;
    default:
        return false;
    }
}

// Quoted, so that the value stays one word.
static void append_preprocessor_option(byte_buffer *options, int option, const char *value)
{
    bytes_printf(options, "%s-%c \"", options->size ? " " : "", option);
    for (; *value; value++)
        bytes_printf(options, "%s%c", *value == '"' ? "\\" : "", *value);
    bytes_printf(options, "\"");
}

static bool read_option(int option, const char *value, command *wanted)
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
        bytes_printf(&wanted->options, "%s%s", wanted->options.size ? " " : "", value);
        return true;
    case 'D':
    case 'I':
        append_preprocessor_option(&wanted->options, option, value);
        return true;
    case 'k':
        wanted->order.kernel = value;
        return true;
    case 'c':
        wanted->order.cpu = value;
        return targets_get(value, false) != NULL;
    default:
        return read_fact(option, value, &wanted->order.facts);
    }
}

static _Noreturn void refuse(const char *program)
{
    text_print(stderr, "Try '%s --help'.\n", program);
    exit(EXIT_USAGE);
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat one, other;
    return stat(first, &one) == 0 && stat(second, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// What is wrong with the options taken together, or NULL.
static const char *find_conflict(const command *wanted)
{
    bool is_text = wanted->form != OUTPUT_BINARY && wanted->form != OUTPUT_SHARED_OBJECT;
    if (!is_text && !wanted->output_path && isatty(STDOUT_FILENO))
        return "that output is not text: name a file with -o";
    if (wanted->output_path && is_same_file(wanted->path, wanted->output_path))
        return "the output would replace the input";
    if (wanted->form == OUTPUT_REPORT &&
        wanted->order.facts.flags & (VARIANT_REFERENCE | VARIANT_CHECKED))
        return "there is no report on reference or checked code";
    return NULL;
}

command command_read(int argc, char **argv)
{
    static const struct option known[] = {
        {"emit", required_argument, NULL, 'e'},
        {"report", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {"output", required_argument, NULL, 'o'},
        {"options", required_argument, NULL, 'b'},
        {"kernel", required_argument, NULL, 'k'},
        {"cpu", required_argument, NULL, 'c'},
        {"local-size", required_argument, NULL, 'l'},
        {"width", required_argument, NULL, 'w'},
        {"flags", required_argument, NULL, 'f'},
        {"schedule", required_argument, NULL, 's'},
        {"word", required_argument, NULL, 'v'},
        {0},
    };
    command wanted = {.form = OUTPUT_IR};
    for (int option, row = 0; (option = getopt_long(argc, argv, ":ho:D:I:", known, &row)) != -1;) {
        if (option == 'h')
            exit(printf(usage, argv[0]) < 0);
        if (option == '?' || option == ':') {
            const char *problem =
                option == '?' ? "unrecognized option" : "no value after the option";
            // Within a word of short options, `optind` has not moved on.
            if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
                text_print(stderr, "%s: %s '-%c'\n", argv[0], problem, optopt);
            else
                text_print(stderr, "%s: %s '%s'\n", argv[0], problem, argv[optind - 1]);
            refuse(argv[0]);
        }
        if (!read_option(option, optarg, &wanted)) {
            text_print(stderr, "%s: wrong value for --%s: '%s'\n", argv[0], known[row].name,
                       optarg);
            refuse(argv[0]);
        }
    }
    if (optind != argc - 1) {
        text_print(stderr, "%s: name exactly one file\n", argv[0]);
        refuse(argv[0]);
    }
    wanted.path = argv[optind];
    if (wanted.output_path && wanted.form == OUTPUT_CHECK)
        wanted.form = OUTPUT_BINARY;
    if (wanted.output_path && strcmp(wanted.output_path, "-") == 0)
        wanted.output_path = NULL;
    const char *conflict = find_conflict(&wanted);
    if (conflict) {
        text_print(stderr, "%s: %s\n", argv[0], conflict);
        refuse(argv[0]);
    }
    uint32_t *flags = &wanted.order.facts.flags;
    if (wanted.form == OUTPUT_REPORT && !*flags)
        *flags =
            VARIANT_SMALL_IDS | VARIANT_SMALL_BUFFERS | VARIANT_KNOWN_OVERLAPS | VARIANT_NO_OFFSET;
    return wanted;
}
