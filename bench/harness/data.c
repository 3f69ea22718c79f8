#include "harness/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void *data_zeros(size_t count, size_t size)
{
    void *data = calloc(count, size);
    if (!data)
        host_fail("out of memory");
    return data;
}

uint32_t data_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

float *data_floats(size_t count, float low, float high)
{
    float *data = data_zeros(count, sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = low + (high - low) * 0x1p-32f * data_random();
    return data;
}

double *data_doubles(size_t count, double low, double high)
{
    double *data = data_zeros(count, sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = low + (high - low) * 0x1p-32 * data_random();
    return data;
}

uint32_t *data_words(size_t count)
{
    uint32_t *data = data_zeros(count, sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = data_random();
    return data;
}

uint8_t *data_bytes(size_t count)
{
    return (uint8_t *)data_words(divide_up(count, sizeof(uint32_t)));
}

void expect_equal(size_t index, int64_t actual, int64_t expected)
{
    if (actual != expected)
        host_fail("%s: result %zu is %" PRId64 ", not %" PRId64, bench_name, index, actual,
                  expected);
}

void expect_near(size_t index, double actual, double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance * fmax(1, fabs(expected))))
        host_fail("%s: result %zu is %.17g, not %.17g", bench_name, index, actual, expected);
}

size_t next_sample(size_t index, size_t count)
{
    const size_t edge = 40, samples = 400;
    if (index < edge || index + edge >= count)
        return index + 1;
    return min_u64(index + 1 + data_random() % (2 * count / samples + 1), count - edge);
}
