// Kernels that do little for each byte that they move.
#include "cases/streaming.h"
#include "harness/bench.h"

#include <math.h>

static void triad(void)
{
    const size_t n = TRIAD_COUNT, size = n * sizeof(float);
    float *a = data_zeros(size, 1), *b = data_floats(n, -1, 1), *c = data_floats(n, -1, 1);
    bench_kernel((range){{n}, {256}},
                 ARGUMENTS(output(a, size), input(b, size), input(c, size), FLOAT(3), INT(n)));
    for (size_t i = 0; i < n; i++)
        expect_near(i, a[i], b[i] + 3.0 * c[i], 1e-6);
}

static void axpy_double(void)
{
    const size_t n = 6000000, size = n * sizeof(double);
    double *x = data_doubles(n, -1, 1), *y = data_zeros(size, 1);
    for (size_t i = 0; i < n; i++)
        y[i] = i % 100;
    bench_kernel((range){.global = {n}},
                 ARGUMENTS(updated(y, size), input(x, size), DOUBLE(2.5), INT(n)));
    for (size_t i = 0; i < n; i++)
        expect_near(i, y[i], i % 100 + 2.5 * x[i], 1e-14);
}

static void rgb_to_gray(void)
{
    const size_t width = 4090, height = 3001, n = width * height;
    uint8_t *rgb = data_bytes(3 * n), *gray = data_zeros(n, 1);
    bench_kernel((range){{width, height}, {16, 16}},
                 ARGUMENTS(output(gray, n), input(rgb, 3 * n), INT(width), INT(height)));
    for (size_t i = 0; i < n; i++)
        expect_equal(i, gray[i],
                     (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8);
}

static void blend_bytes(void)
{
    const size_t n = 3000001, size = 4 * n;
    uint8_t *top = data_bytes(size), *bottom = data_bytes(size), *out = data_zeros(size, 1);
    bench_kernel((range){{n}, {128}},
                 ARGUMENTS(output(out, size), input(top, size), input(bottom, size), INT(n)));
    for (size_t i = 0; i < size; i++) {
        double exact = bottom[i] + (top[i] - bottom[i]) * (top[i | 3] / 255.0);
        expect_near(i, out[i] + 0.5 - exact, 0, 0.501);
    }
}

static void particles(void)
{
    const size_t n = 2000003, size = n * sizeof(cl_float4);
    const float dt = 0.01f;
    float *position = data_floats(4 * n, -1, 9), *velocity = data_floats(4 * n, -1, 1);
    float *moved = data_zeros(size, 1);
    bench_kernel((range){{n}, {64}}, ARGUMENTS(output(moved, size), input(position, size),
                                               input(velocity, size), FLOAT(dt), INT(n)));
    for (size_t i = 0; i < 4 * n; i += 4) {
        double x = velocity[i], y = velocity[i + 1] - 9.81 * dt, z = velocity[i + 2];
        expect_near(i, moved[i], position[i] + x * dt, 1e-5);
        expect_near(i + 1, moved[i + 1], fabs(position[i + 1] + y * dt), 1e-5);
        expect_near(i + 2, moved[i + 2], position[i + 2] + z * dt, 1e-5);
        expect_near(i + 3, moved[i + 3], x * x + y * y + z * z, 1e-5);
    }
}

static void add_local1(void)
{
    const size_t n = 4000037, size = n * sizeof(int);
    uint32_t *a = data_words(n), *b = data_zeros(size, 1), *sum = data_zeros(size, 1);
    for (size_t i = 0; i < n; i++) {
        a[i] >>= 2;
        b[i] = i;
    }
    bench_kernel((range){{n}, {1}}, ARGUMENTS(output(sum, size), input(a, size), input(b, size)));
    for (size_t i = 0; i < n; i++)
        expect_equal(i, sum[i], a[i] + b[i]);
}

static void grid_stride(void)
{
    const size_t n = 6000011, size = n * sizeof(float);
    float *in = data_floats(n, -1, 1), *out = data_zeros(size, 1);
    bench_kernel((range){{256 * 120}, {256}},
                 ARGUMENTS(output(out, size), input(in, size), FLOAT(0.125f), INT(n)));
    for (size_t i = 0; i < n; i++)
        expect_near(i, out[i], in[i] > 0 ? in[i] : in[i] / 8, 0);
}

const bench_case streaming_cases[] = {
    {"triad", triad},
    {"axpy_double", axpy_double},
    {"rgb_to_gray", rgb_to_gray},
    {"blend_bytes", blend_bytes},
    {"particles", particles},
    {"add_local1", add_local1},
    {"grid_stride", grid_stride},
    {0},
};
