// Large copies and fills.
#include "cases/streaming.h"
#include "harness/bench.h"

static const uint32_t pattern = 0x01020304;
static cl_mem from, to;

static void run_copy(void)
{
    CHECK(clEnqueueCopyBuffer(bench_host()->queue, from, to, 0, 0, TRANSFER_BYTES, 0, NULL, NULL));
    CHECK(clFinish(bench_host()->queue));
}

static void run_fill(void)
{
    CHECK(clEnqueueFillBuffer(bench_host()->queue, to, &pattern, sizeof pattern, 0, TRANSFER_BYTES,
                              0, NULL, NULL));
    CHECK(clFinish(bench_host()->queue));
}

// Returns what the transfer wrote.
static const uint32_t *measure_transfer(void (*run)(void))
{
    cl_int status;
    to = host_buffer(bench_host(), CL_MEM_READ_WRITE, TRANSFER_BYTES, NULL);
    bench_measure(NULL, run, 1);
    const uint32_t *words = clEnqueueMapBuffer(bench_host()->queue, to, CL_TRUE, CL_MAP_READ, 0,
                                               TRANSFER_BYTES, 0, NULL, NULL, &status);
    host_check(status, "clEnqueueMapBuffer");
    return words;
}

static void copy(void)
{
    uint32_t *words = data_words(TRANSFER_BYTES / sizeof *words);
    from = host_buffer(bench_host(), CL_MEM_READ_ONLY, TRANSFER_BYTES, words);
    const uint32_t *copied = measure_transfer(run_copy);
    for (size_t i = 0; i < TRANSFER_BYTES / sizeof *words; i++)
        expect_equal(i, copied[i], words[i]);
}

static void fill(void)
{
    const uint32_t *filled = measure_transfer(run_fill);
    for (size_t i = 0; i < TRANSFER_BYTES / sizeof *filled; i++)
        expect_equal(i, filled[i], pattern);
}

const bench_case transfer_cases[] = {
    {"copy", copy},
    {"fill", fill},
    {0},
};
