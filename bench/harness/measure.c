#include "harness/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Drivers may compile a hot kernel again, so the warm-up is counted from the end of the first run.
static const double warm_up_seconds = 0.3, round_seconds = 0.08;

enum {
    MIN_WARM_UP_RUNS = 3,
    MAX_ROUND_RUNS = 1000,
};

measure_plan bench_plan;

typedef struct subject {
    void (*prepare)(void), (*run)(void);
} subject;

double bench_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double time_once(subject timed)
{
    if (timed.prepare)
        timed.prepare();
    double start = bench_now();
    timed.run();
    return bench_now() - start;
}

static int compare_times(const void *a, const void *b)
{
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static double time_round(subject timed)
{
    double times[MAX_ROUND_RUNS], end = bench_now() + round_seconds;
    size_t count = 0;
    do
        times[count++] = time_once(timed);
    while (count < MAX_ROUND_RUNS && bench_now() < end);
    qsort(times, count, sizeof *times, compare_times);
    return times[(count - 1) / 2];
}

static void warm_up(subject timed)
{
    time_once(timed);
    double end = bench_now() + warm_up_seconds;
    for (int runs = 1; runs < MIN_WARM_UP_RUNS || bench_now() < end; runs++)
        time_once(timed);
}

void bench_measure(void (*prepare)(void), void (*run)(void), unsigned repeats)
{
    subject timed = {prepare, run};
    if (!bench_plan.once)
        warm_up(timed);
    puts("ready");
    fflush(stdout);
    if (bench_plan.once) {
        printf("%.6g\n", time_once(timed) / repeats);
        fflush(stdout);
        return;
    }
    double end = bench_now() + bench_plan.seconds;
    while (bench_plan.has_parent ? getchar() != EOF : bench_now() < end) {
        printf("%.6g\n", time_round(timed) / repeats);
        fflush(stdout);
    }
}
