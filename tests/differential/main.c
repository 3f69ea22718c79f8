// Generates kernels from seeds, and checks that every vector width computes what the reference
// executor does. docs/testing.md says how to use it.
#include "differential/compare.h"
#include "differential/program.h"
#include "differential/reduce.h"
#include "differential/themes.h"
#include "support/host.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: weft-differential [OPTION]... [SETTING]...\n"
    "Compares the results under each SETTING (NAME=VALUE, or '' for none) with the oracle's.\n"
    "By default these are WEFT_WIDTH=1, 4, 8, 16 and 32, WEFT_CODE=quick and full,\n"
    "WEFT_SCHEDULE=1, 2 and 3, and none.\n"
    "  --seed N          the first seed (default 1)\n"
    "  --count N         how many seeds (default 1)\n"
    "  --failures N      stop after so many failing seeds (default 3)\n"
    "  --size SIZE       small, large or both; by default large with no setting, and else small\n"
    "  --rotate          try each kernel under just one setting, in turn\n"
    "  --patience N      the seconds after which a run counts as a hang (default 60)\n"
    "  --portable        skip kernels that do what Weft allows but WEFT_CHECK reports\n"
    "  --item-loops      skip all kernels but those that test an item's own loops in lanes\n"
    "  --theme NAME      skip all kernels but those of that theme, or of `any`\n"
    "  --oracle SETTING  instead of WEFT_EXECUTOR=reference\n"
    "  --source FILE     run this edited kernel with the seed's launch\n"
    "  --no-reduce       print failing kernels whole\n"
    "  --dump            print the seed's kernel, and run nothing\n"
    "  --here            run once in this process, as for a debugger, and print the buffers";

static const char *const size_names[] = {"small", "large"};

enum {
    MAX_SUBJECTS = 16
};

static struct {
    uint64_t seed, count, failure_limit, patience;
    const char *size, *source_path, *theme;
    int rotate, portable, item_loops, no_reduce, dump, here;
} options = {.seed = 1, .count = 1, .failure_limit = 3, .patience = 60};

static worker oracle = {.setting = "WEFT_EXECUTOR=reference"};
static worker subjects[MAX_SUBJECTS] = {
    {.setting = "WEFT_WIDTH=1"},
    {.setting = "WEFT_WIDTH=4"},
    {.setting = "WEFT_WIDTH=8"},
    {.setting = "WEFT_WIDTH=16"},
    {.setting = "WEFT_WIDTH=32"},
    {.setting = "WEFT_CODE=quick"},
    {.setting = "WEFT_CODE=full"},
    {.setting = "WEFT_SCHEDULE=1"},
    {.setting = "WEFT_SCHEDULE=2"},
    {.setting = "WEFT_SCHEDULE=3"},
    {.setting = ""},
};

static size_t subject_count;

static uint64_t parse_number(const char *text)
{
    char *rest;
    uint64_t number = strtoull(text, &rest, 10);
    if (rest == text || *rest)
        host_fail("%s is not a number\n%s", text, usage);
    return number;
}

static void parse_options(int argc, char **argv)
{
    const struct option table[] = {
        {"seed", required_argument, NULL, 's'},
        {"count", required_argument, NULL, 'c'},
        {"failures", required_argument, NULL, 'f'},
        {"patience", required_argument, NULL, 'p'},
        {"size", required_argument, NULL, 'z'},
        {"oracle", required_argument, NULL, 'o'},
        {"source", required_argument, NULL, 'i'},
        {"theme", required_argument, NULL, 't'},
        {"rotate", no_argument, &options.rotate, true},
        {"portable", no_argument, &options.portable, true},
        {"item-loops", no_argument, &options.item_loops, true},
        {"no-reduce", no_argument, &options.no_reduce, true},
        {"dump", no_argument, &options.dump, true},
        {"here", no_argument, &options.here, true},
        {0},
    };
    for (int key; (key = getopt_long(argc, argv, "", table, NULL)) != -1;) {
        if (key == 's')
            options.seed = parse_number(optarg);
        else if (key == 'c')
            options.count = parse_number(optarg);
        else if (key == 'f')
            options.failure_limit = parse_number(optarg);
        else if (key == 'z' &&
                 (!strcmp(optarg, "small") || !strcmp(optarg, "large") || !strcmp(optarg, "both")))
            options.size = optarg;
        else if (key == 'p')
            options.patience = parse_number(optarg);
        else if (key == 'o')
            oracle.setting = optarg;
        else if (key == 'i')
            options.source_path = optarg;
        else if (key == 't' && (theme_named(optarg) || !strcmp(optarg, "any")))
            options.theme = optarg;
        else if (key != 0)
            host_fail("%s", usage);
    }
    if (argc - optind >= MAX_SUBJECTS)
        host_fail("too many settings");
    for (int i = 0; optind < argc && optind + i <= argc; i++)
        subjects[i].setting = argv[optind + i]; // the last is NULL
    while (subjects[subject_count].setting)
        subjects[subject_count++].patience = options.patience;
    oracle.patience = options.patience;
    if (options.portable) // a period may be zero on purpose, which OpenCL allows
        setenv("WEFT_CHECK_IGNORE", "division-by-zero", false);
}

static void describe_launch(const plan *kernel, launch_size size)
{
    launch_shape shape = plan_launch(kernel, size);
    launch_scalars s = shape.scalars;
    printf("// %s launch, %u-D:", size_names[size], kernel->dimensions);
    const char *const labels[] = {
        "global", kernel->driver_picks_local_size ? "no local size, not" : "local", "offset"};
    const size_t *const values[] = {shape.global, kernel->local, kernel->offset};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        printf(" %s %zu %zu %zu;", labels[i], values[i][0], values[i][1], values[i][2]);
    printf("\n//   w=%d h=%d d=%d count=%d n=%d pitch=%d zero=0 key=%d%s\n", s.w, s.h, s.d, s.count,
           s.n, s.pitch, s.key, kernel->overlap ? "; a and b overlap" : "");
    if (kernel->theme)
        printf("//   the theme is %s\n", kernel->theme->name);
    if (kernel->repeats)
        printf("//   with a second dimension of %u\n", kernel->repeats);
    if (kernel->features & OPENCL_3 || *kernel->math_options)
        printf("//   %s%s\n", kernel->features & OPENCL_3 ? "-cl-std=CL3.0 " : "",
               kernel->math_options);
}

static verdict judge(arena *memory, trial run, const char *marked)
{
    const char *source = program_render(memory, marked);
    verdict result = compare_run_oracle(memory, run, source);
    return result.failure ? result : compare_run_subject(memory, run, source);
}

typedef struct failure {
    arena *memory;
    trial run;
    const char *kind;
} failure;

static bool fails_alike(const char *marked, void *context)
{
    const failure *original = context;
    verdict result = judge(original->memory, original->run, marked);
    return result.failure && strcmp(result.failure, original->kind) == 0;
}

static void report(arena *memory, trial run, char *marked, verdict found)
{
    printf("FAILED: seed %" PRIu64 ", %s: %s\n", run.seed,
           *run.subject->setting ? run.subject->setting : "no setting", found.failure);
    // A kernel that does not build fails alike whatever is deleted, and each hang takes long.
    if (!options.no_reduce && !strstr(found.failure, "hang") &&
        !strstr(found.failure, "error of the oracle")) {
        reduce(marked, fails_alike, &(failure){memory, run, found.failure});
        found.detail = judge(memory, run, marked).detail;
    }
    plan kernel = plan_make(run.seed);
    printf("%sagain: weft-differential --seed %" PRIu64 " --size %s '%s'\n", found.detail, run.seed,
           size_names[run.size], run.subject->setting);
    describe_launch(&kernel, run.size);
    puts(program_render(memory, marked));
}

// A large launch is slow on the oracle, but only it gets many workers and steady arguments.
static bool runs_at_size(const worker *subject, launch_size size)
{
    if (options.size)
        return strcmp(options.size, size_names[!size]) != 0;
    return size == (*subject->setting ? SMALL_LAUNCH : LARGE_LAUNCH);
}

static char *kernel_text(arena *memory, const plan *kernel)
{
    if (!options.source_path)
        return program_generate(memory, kernel);
    char *text = host_read_file(options.source_path, NULL);
    char *copy = arena_printf(memory, "%s", text);
    free(text);
    return copy;
}

static bool is_skipped(const plan *kernel)
{
    const theme *wanted = options.theme ? theme_named(options.theme) : NULL;
    return (options.theme && !kernel->theme) || (wanted && wanted != kernel->theme) ||
           (options.portable && !plan_is_portable(kernel)) ||
           (options.item_loops && !kernel->is_item_loops);
}

static bool check_seed(arena *memory, uint64_t seed)
{
    plan kernel = plan_make(seed);
    if (is_skipped(&kernel))
        return true;
    char *marked = kernel_text(memory, &kernel);
    const char *source = program_render(memory, marked);
    for (launch_size size = SMALL_LAUNCH; size <= LARGE_LAUNCH; size++) {
        bool oracle_has_run = false;
        for (size_t i = 0; i < subject_count; i++) {
            if (!runs_at_size(&subjects[i], size) || (options.rotate && i != seed % subject_count))
                continue;
            trial run = {&oracle, &subjects[i], seed, size};
            verdict result = oracle_has_run ? compare_run_subject(memory, run, source)
                                            : judge(memory, run, marked);
            oracle_has_run = true;
            if (result.failure) {
                report(memory, run, marked, result);
                return false;
            }
        }
    }
    return true;
}

static void run_here(const plan *kernel, const char *source)
{
    static launch_results results;
    launch_run(kernel, options.size && !strcmp(options.size, "large"), source, &results);
    for (unsigned round = 0; round < results.round_count; round++)
        for (buffer_role role = 0; role < BUFFER_COUNT; role++)
            for (size_t at = 0, bytes = results.bytes[role]; at < bytes; at += sizeof(uint32_t)) {
                uint32_t word = 0;
                memcpy(&word, results.data[role] + round * bytes + at,
                       min_u64(sizeof word, bytes - at));
                printf("round %u buffer %d word %zu: %08x\n", round, role, at / sizeof word, word);
            }
}

static void show_one_seed(void)
{
    arena memory = {0};
    plan kernel = plan_make(options.seed);
    const char *source = program_render(&memory, kernel_text(&memory, &kernel));
    if (options.here) {
        run_here(&kernel, source);
    } else {
        describe_launch(&kernel, SMALL_LAUNCH);
        describe_launch(&kernel, LARGE_LAUNCH);
        fputs(source, stdout);
    }
    arena_free(&memory);
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    if (options.dump || options.here) {
        show_one_seed();
        return 0;
    }
    uint64_t done = 0, failures = 0;
    while (done < options.count && failures < options.failure_limit) {
        arena memory = {0};
        failures += !check_seed(&memory, options.seed + done++);
        arena_free(&memory);
        if (done % 100 == 0 || done == options.count || failures == options.failure_limit)
            printf("seeds %" PRIu64 " to %" PRIu64 ": %" PRIu64 " failed\n", options.seed,
                   options.seed + done - 1, failures);
        fflush(stdout);
    }
    worker_stop(&oracle);
    for (worker *each = subjects; each->setting; each++)
        worker_stop(each);
    return failures != 0;
}
