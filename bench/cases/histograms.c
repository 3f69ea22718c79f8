// Kernels that count with atomics.
#include "harness/bench.h"

static void count_bytes(size_t n, range items)
{
    uint8_t *data = data_bytes(n);
    uint32_t bins[256] = {0}, expected[256] = {0};
    bench_kernel(items, ARGUMENTS(updated(bins, sizeof bins), input(data, n), INT(n)));
    for (size_t i = 0; i < n; i++)
        expected[data[i]]++;
    for (size_t bin = 0; bin < COUNT_OF(bins); bin++)
        expect_equal(bin, bins[bin], expected[bin]);
}

static void histogram_global(void)
{
    const size_t n = 2000003;
    count_bytes(n, (range){{n}, {256}});
}

static void histogram_local(void)
{
    count_bytes(6000011, (range){{128 * 500}, {128}});
}

const bench_case histogram_cases[] = {
    {"histogram_global", histogram_global},
    {"histogram_local", histogram_local},
    {0},
};
