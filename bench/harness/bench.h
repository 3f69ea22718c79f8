// What a benchmark case is written with. A process runs one case, so nothing is ever freed.
//
// A case makes its inputs, calls bench_kernel or bench_measure, and then checks the results.
#pragma once

#include "base/numbers.h"
#include "support/host.h"

typedef struct bench_case {
    const char *name; // of a kernel case: also the name of its file and of the kernel in it
    void (*run)(void);
} bench_case;

// Each list ends with an empty case.
extern const bench_case streaming_cases[], dense_cases[], barrier_cases[], divergent_cases[],
    math_cases[], private_cases[], histogram_cases[], image_cases[], latency_cases[],
    replay_cases[], first_result_cases[], transfer_cases[], clblast_cases[], openblas_cases[],
    native_cases[];

// Inputs (data.c): the same in every run.

void *data_zeros(size_t count, size_t size);
uint32_t data_random(void);
float *data_floats(size_t count, float low, float high);
double *data_doubles(size_t count, double low, double high);
uint8_t *data_bytes(size_t count);
uint32_t *data_words(size_t count);

// Checks (data.c): a wrong result ends the process.

void expect_equal(size_t index, int64_t actual, int64_t expected);
// The tolerance is absolute up to a magnitude of one, and relative beyond.
void expect_near(size_t index, double actual, double expected, double tolerance);
// Steps through a sample of the indices below `count`: all near both ends, and some hundreds
// between them. Begin with zero, and stop at `count`.
size_t next_sample(size_t index, size_t count);

// Timing (measure.c).

typedef struct measure_plan {
    // With a parent, each line of input asks for one round. Without, rounds run for `seconds`.
    bool has_parent;
    bool once; // a single run with no warm-up, for tools that are far slower than a driver
    double seconds;
} measure_plan;

extern measure_plan bench_plan;

// Seconds on the monotonic clock.
double bench_now(void);

// Warms up, and prints the median time of `run`, divided by `repeats`, for each round. `prepare`
// may be NULL; it precedes each run and is not timed.
void bench_measure(void (*prepare)(void), void (*run)(void), unsigned repeats);

// Kernels (kernel.c).

typedef struct argument {
    size_t size;
    const void *value;
    bool is_svm; // `value` is then the pointer itself
} argument;

// The global size is rounded up to whole groups. A local size of zero leaves it to the driver.
typedef struct range {
    size_t global[3], local[3];
} range;

#define INT(value) ((argument){sizeof(cl_int), &(cl_int){value}, false})
#define FLOAT(value) ((argument){sizeof(cl_float), &(cl_float){value}, false})
#define DOUBLE(value) ((argument){sizeof(cl_double), &(cl_double){value}, false})
#define LOCAL(size) ((argument){size, .value = NULL})
#define ARGUMENTS(...) ((const argument[]){__VA_ARGS__, {0}})

extern const char *bench_name;

const host *bench_host(void);
char *bench_source(const char *name);
void bench_set_arguments(cl_kernel kernel, const argument *arguments);
void bench_enqueue(cl_kernel kernel, range items);

argument input(const void *data, size_t size);
// When bench_kernel returns, `data` holds what the kernel wrote in its last run.
argument output(void *data, size_t size);
// As output, but every run starts from the present contents of `data`.
argument updated(void *data, size_t size);
// Images are RGBA.
argument input_image(const void *data, cl_channel_type type, size_t width, size_t height);

// Builds the case's kernel, without options, and measures one launch with its clFinish.
void bench_kernel(range items, const argument *arguments);
