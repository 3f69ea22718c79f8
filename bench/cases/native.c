// Plain C loops on every core, without OpenCL: the yardsticks for bandwidth and arithmetic.
#include "cases/streaming.h"
#include "harness/bench.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum {
    CHAINS = 12, // enough to hide the latency of a multiply-add, and few enough for the registers
    FMA_STEPS = 2000000,
};

typedef struct part {
    pthread_t thread;
    size_t begin, end;
} part;

static struct {
    void (*loop)(size_t begin, size_t end);
    size_t count;
    float *a, *b, *c;
} work;

static size_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static void *run_part(void *data)
{
    const part *mine = data;
    work.loop(mine->begin, mine->end);
    return NULL;
}

static void run_on_every_core(void)
{
    static part parts[CPU_SETSIZE];
    size_t cores = core_count();
    for (size_t i = 0; i < cores; i++) {
        parts[i] = (part){.begin = work.count * i / cores, .end = work.count * (i + 1) / cores};
        if (i + 1 == cores)
            run_part(&parts[i]);
        else if (pthread_create(&parts[i].thread, NULL, run_part, &parts[i]) != 0)
            host_fail("cannot start a thread");
    }
    for (size_t i = 0; i + 1 < cores; i++)
        pthread_join(parts[i].thread, NULL);
}

static void measure_loop(void (*loop)(size_t, size_t), size_t count, unsigned repeats)
{
    work.loop = loop;
    work.count = count;
    work.a = data_zeros(count, sizeof(float));
    work.b = data_floats(count, -1, 1);
    work.c = data_floats(count, -1, 1);
    bench_measure(NULL, run_on_every_core, repeats);
}

static void triad_loop(size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        work.a[i] = work.b[i] + 3 * work.c[i];
}

static void copy_loop(size_t begin, size_t end)
{
    memcpy(work.a + begin, work.b + begin, (end - begin) * sizeof(float));
}

static void fill_loop(size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        work.a[i] = 1.5f;
}

// Each chain converges on 2, which shows that it ran.
#define DEFINE_FMA_LOOP(name, type)                                                       \
    static void name(size_t core, size_t end)                                             \
    {                                                                                     \
        (void)end;                                                                        \
        __typeof__(type) __attribute__((vector_size(VECTOR_BYTES))) chains[CHAINS] = {0}, \
                                                                    sum = {0};            \
        for (int k = 0; k < CHAINS; k++)                                                  \
            chains[k] += work.b[core] + k;                                                \
        for (int step = 0; step < FMA_STEPS; step++)                                      \
            for (int k = 0; k < CHAINS; k++)                                              \
                chains[k] = chains[k] * (type)0.75 + (type)0.5;                           \
        for (int k = 0; k < CHAINS; k++)                                                  \
            sum += chains[k];                                                             \
        memcpy(sums[core], &sum, sizeof sum);                                             \
        work.a[core] = sum[0] / CHAINS;                                                   \
    }

// Keeping every lane stops the compiler from computing only the one that is checked.
static char sums[CPU_SETSIZE][VECTOR_BYTES] __attribute__((used));

DEFINE_FMA_LOOP(float_fma_loop, float)
DEFINE_FMA_LOOP(double_fma_loop, double)

static void native_triad(void)
{
    measure_loop(triad_loop, TRIAD_COUNT, 1);
    for (size_t i = 0; i < work.count; i = next_sample(i, work.count))
        expect_near(i, work.a[i], work.b[i] + 3.0 * work.c[i], 1e-6);
}

static void native_copy(void)
{
    measure_loop(copy_loop, TRANSFER_BYTES / sizeof(float), 1);
    expect_equal(0, memcmp((const char *)work.a, (const char *)work.b, TRANSFER_BYTES), 0);
}

static void native_fill(void)
{
    measure_loop(fill_loop, TRANSFER_BYTES / sizeof(float), 1);
    for (size_t i = 0; i < work.count; i = next_sample(i, work.count))
        expect_near(i, work.a[i], 1.5, 0);
}

// Prints the time of a million floating-point operations.
static void measure_fma(void (*loop)(size_t, size_t), size_t element_size)
{
    size_t cores = core_count(), lanes = VECTOR_BYTES / element_size;
    measure_loop(loop, cores, cores * lanes * CHAINS * 2 * FMA_STEPS / 1000000);
    for (size_t core = 0; core < cores; core++)
        expect_near(core, work.a[core], 2, 1e-5);
}

static void native_fma_float(void)
{
    measure_fma(float_fma_loop, sizeof(float));
}

static void native_fma_double(void)
{
    measure_fma(double_fma_loop, sizeof(double));
}

const bench_case native_cases[] = {
    {"native_triad", native_triad},
    {"native_copy", native_copy},
    {"native_fill", native_fill},
    {"native_fma_float", native_fma_float},
    {"native_fma_double", native_fma_double},
    {0},
};
