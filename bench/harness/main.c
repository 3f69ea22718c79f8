// Runs one benchmark case on the first OpenCL platform. bench/run compares drivers with it.
#include "harness/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: weft-bench --list            print each case's class and name\n"
    "       weft-bench CASE [SECONDS]    print the seconds per run of each round; check the "
    "result\n"
    "       weft-bench CASE --driven     the same, with a round for each byte of input\n"
    "       weft-bench CASE --once       the same, with a single run";

static const struct {
    const char *name;
    const bench_case *cases;
} classes[] = {
    {"streaming", streaming_cases},
    {"dense", dense_cases},
    {"barriers", barrier_cases},
    {"divergent", divergent_cases},
    {"math", math_cases},
    {"private", private_cases},
    {"histograms", histogram_cases},
    {"images", image_cases},
    {"latency", latency_cases},
    {"first-result", first_result_cases},
    {"transfer", transfer_cases},
    {"clblast", clblast_cases},
    {"native", native_cases},
    {"native", openblas_cases},
    {"replay", replay_cases},
};

const char *bench_name;

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3)
        host_fail("%s", usage);
    bench_name = argv[1];
    bench_plan.has_parent = argc == 3 && strcmp(argv[2], "--driven") == 0;
    bench_plan.once = argc == 3 && strcmp(argv[2], "--once") == 0;
    bench_plan.seconds = argc == 3 ? strtod(argv[2], NULL) : 0.5;

    bool listing = strcmp(bench_name, "--list") == 0;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        for (const bench_case *each = classes[i].cases; each->name; each++) {
            if (listing) {
                printf("%s %s\n", classes[i].name, each->name);
            } else if (strcmp(each->name, bench_name) == 0) {
                each->run();
                return 0;
            }
        }
    }
    if (!listing)
        host_fail("there is no case named %s\n%s", bench_name, usage);
    return 0;
}
