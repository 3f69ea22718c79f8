// Kernels whose items take different paths.
#include "harness/bench.h"

#include <math.h>

// Checks a picture in which rounding decides a few pixels, at the edges of what it shows.
static void expect_picture(const void *pixels, int width, int height,
                           bool (*is_right)(const void *pixels, int x, int y, int width,
                                            int height))
{
    size_t n = width * height, checked = 0, wrong = 0;
    for (size_t i = 0; i < n; i = next_sample(i, n), checked++)
        wrong += !is_right(pixels, i % width, i / width, width, height);
    if (wrong * 100 > checked)
        host_fail("%s: %zu of %zu pixels are wrong", bench_name, wrong, checked);
}

enum {
    ESCAPE_LIMIT = 256
};

static bool is_right_escape_time(const void *pixels, int px, int py, int width, int height)
{
    double cx = -2 + 3.0 * px / width, cy = -1.2 + 2.4 * py / height, x = 0, y = 0;
    int steps = 0;
    for (; x * x + y * y <= 4 && steps < ESCAPE_LIMIT; steps++) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return ((const int *)pixels)[py * width + px] == steps;
}

static void mandelbrot(void)
{
    const int width = 1001, height = 701;
    int *out = data_zeros(width * height, sizeof *out);
    bench_kernel((range){{width, height}, {16, 16}},
                 ARGUMENTS(output(out, width * height * sizeof *out), INT(width), INT(height),
                           INT(ESCAPE_LIMIT)));
    expect_picture(out, width, height, is_right_escape_time);
}

static void collatz(void)
{
    const size_t n = 200003;
    int *out = data_zeros(n, sizeof *out);
    bench_kernel((range){{n}, {64}}, ARGUMENTS(output(out, n * sizeof *out), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        int steps = 0;
        for (uint64_t value = i + 1; value != 1; steps++)
            value = value % 2 ? 3 * value + 1 : value / 2;
        expect_equal(i, out[i], steps);
    }
}

static void sparse_rows(void)
{
    const size_t rows = 200003, band = 4000;
    int *start = data_zeros(rows + 1, sizeof *start);
    for (size_t row = 0; row < rows; row++)
        start[row + 1] = start[row] + 1 + data_random() % (data_random() % 16 ? 24 : 150);
    size_t entries = start[rows];
    int *columns = data_zeros(entries, sizeof *columns);
    for (size_t row = 0; row < rows; row++)
        for (int j = start[row]; j < start[row + 1]; j++)
            columns[j] = (row + data_random() % band) % rows;
    float *values = data_floats(entries, 0, 1), *x = data_floats(rows, 0, 1);
    float *y = data_zeros(rows, sizeof *y);
    bench_kernel((range){{rows}, {128}},
                 ARGUMENTS(output(y, rows * sizeof *y), input(start, (rows + 1) * sizeof *start),
                           input(columns, entries * sizeof *columns),
                           input(values, entries * sizeof *values), input(x, rows * sizeof *x),
                           INT(rows)));
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (int j = start[row]; j < start[row + 1]; j++)
            sum += values[j] * x[columns[j]];
        expect_near(row, y[row], sum, 1e-5);
    }
}

static void binary_search(void)
{
    const size_t n = 500009, length = 100000, spacing = 3;
    int *sorted = data_zeros(length, sizeof *sorted), *found = data_zeros(n, sizeof *found);
    uint32_t *keys = data_words(n);
    for (size_t i = 0; i < length; i++)
        sorted[i] = spacing * i;
    for (size_t i = 0; i < n; i++)
        keys[i] %= spacing * length;
    bench_kernel((range){{n}, {256}},
                 ARGUMENTS(output(found, n * sizeof *found), input(keys, n * sizeof *keys),
                           input(sorted, length * sizeof *sorted), INT(n), INT(length)));
    for (size_t i = 0; i < n; i++)
        expect_equal(i, found[i], keys[i] % spacing ? -1 : (int)(keys[i] / spacing));
}

static bool is_right_depth(const void *pixels, int px, int py, int width, int height)
{
    double dx = (px - 0.5 * width) / height, dy = 0.5 - (double)py / height, t = 0;
    double scale = 1 / sqrt(dx * dx + dy * dy + 1);
    for (int i = 0; i < 96; i++) {
        double x = dx * scale * t, y = dy * scale * t, z = scale * t - 6;
        x -= 3 * floor(x / 3) + 1.5;
        double step = fmin(sqrt(x * x + y * y + z * z) - 1, y + 1);
        if (step < 0.001 || t > 40)
            break;
        t += step;
    }
    return fabs(((const float *)pixels)[py * width + px] - fmin(t, 40)) < 0.01;
}

static void ray_march(void)
{
    const int width = 650, height = 410;
    float *depth = data_zeros(width * height, sizeof *depth);
    bench_kernel((range){{width, height}, {8, 8}},
                 ARGUMENTS(output(depth, width * height * sizeof *depth), INT(width), INT(height)));
    expect_picture(depth, width, height, is_right_depth);
}

const bench_case divergent_cases[] = {
    {"mandelbrot", mandelbrot},       {"collatz", collatz},     {"sparse_rows", sparse_rows},
    {"binary_search", binary_search}, {"ray_march", ray_march}, {0},
};
