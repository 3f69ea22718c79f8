// Kernels whose items work together through local memory.
#include "cases/grid.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static void matmul_tiled(void)
{
    grid_matrix_product(500, 16, 16);
}

static void reduction(void)
{
    const size_t n = 4000037, local = 256, groups = divide_up(n, local);
    float *in = data_floats(n, 0, 1), *sums = data_zeros(groups, sizeof *sums);
    bench_kernel((range){{n}, {local}},
                 ARGUMENTS(output(sums, groups * sizeof *sums), input(in, n * sizeof *in),
                           LOCAL(local * sizeof(float)), INT(n)));
    for (size_t group = 0; group < groups; group++) {
        double sum = 0;
        for (size_t i = group * local; i < min_u64(n, (group + 1) * local); i++)
            sum += in[i];
        expect_near(group, sums[group], sum, 1e-5);
    }
}

static void scan(void)
{
    const size_t n = 2000003, local = 256, size = n * sizeof(uint32_t);
    uint32_t *in = data_words(n), *out = data_zeros(size, 1), sum = 0;
    bench_kernel((range){{n}, {local}},
                 ARGUMENTS(output(out, size), input(in, size), LOCAL(local * sizeof *in), INT(n)));
    for (size_t i = 0; i < n; i++) {
        sum = in[i] + (i % local ? sum : 0);
        expect_equal(i, out[i], sum);
    }
}

static void transpose(void)
{
    const size_t width = 2500, height = 2001, n = width * height, size = n * sizeof(float);
    float *in = data_floats(n, 0, 1), *out = data_zeros(size, 1);
    bench_kernel((range){{width, height}, {16, 16}},
                 ARGUMENTS(output(out, size), input(in, size), INT(width), INT(height)));
    for (size_t i = 0; i < n; i++)
        expect_near(i, out[i], in[i % height * width + i / height], 0);
}

static int compare_keys(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void bitonic_sort(void)
{
    const size_t local = 256, n = 1500 * local, size = n * sizeof(uint32_t);
    uint32_t *in = data_words(n), *out = data_zeros(size, 1);
    bench_kernel((range){{n}, {local}},
                 ARGUMENTS(output(out, size), input(in, size), LOCAL(local * sizeof *in)));
    for (size_t i = 0; i < n; i++) {
        if (i % local == 0)
            qsort(in + i, local, sizeof *in, compare_keys);
        expect_equal(i, out[i], in[i]);
    }
}

static void fft(void)
{
    const size_t points = 256, n = 3000 * points, size = n * sizeof(float complex);
    float complex *in = (float complex *)data_floats(2 * n, -1, 1), *out = data_zeros(size, 1);
    bench_kernel((range){{n / 2}, {points / 2}}, ARGUMENTS(output(out, size), input(in, size)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        size_t frequency = i % points;
        double complex sum = 0;
        for (size_t k = 0; k < points; k++)
            sum += in[i - frequency + k] * cexp(-2 * M_PI * I * k * frequency / points);
        expect_near(i, cabs(out[i] - sum), 0, 1e-4);
    }
}

static void nbody(void)
{
    const size_t n = 5000, local = 128, size = n * sizeof(cl_float4);
    const float softening = 0.01f;
    float *bodies = data_floats(4 * n, 0, 10), *acceleration = data_zeros(size, 1);
    bench_kernel((range){{n}, {local}},
                 ARGUMENTS(output(acceleration, size), input(bodies, size),
                           LOCAL(local * sizeof(cl_float4)), FLOAT(softening), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        const float *me = bodies + 4 * i;
        size_t axis = i % 3;
        double sum = 0;
        for (const float *other = bodies; other < bodies + 4 * n; other += 4) {
            double squared = softening;
            for (int d = 0; d < 3; d++)
                squared += (other[d] - me[d]) * (other[d] - me[d]);
            sum += (other[axis] - me[axis]) * other[3] / (squared * sqrt(squared));
        }
        expect_near(i, acceleration[4 * i + axis], sum, 1e-3);
    }
}

const bench_case barrier_cases[] = {
    {"matmul_tiled", matmul_tiled},
    {"reduction", reduction},
    {"scan", scan},
    {"transpose", transpose},
    {"bitonic_sort", bitonic_sort},
    {"fft", fft},
    {"nbody", nbody},
    {0},
};
