// Stencils, and kernels whose items all run the same inner loop.
#include "cases/grid.h"

#include <math.h>

static void jacobi(void)
{
    const size_t width = 3001, height = 2003, n = width * height, size = n * sizeof(float);
    float *in = data_floats(n, 0, 1), *out = data_zeros(size, 1);
    bench_kernel((range){{width, height}, {16, 16}},
                 ARGUMENTS(output(out, size), input(in, size), INT(width), INT(height)));
    for (size_t i = 0; i < n; i++) {
        size_t x = i % width, y = i / width;
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
            expect_near(i, out[i], in[i], 0);
        else
            expect_near(i, out[i], (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) / 4,
                        1e-6);
    }
}

static void heat_3d(void)
{
    const size_t side = 150, n = side * side * side, size = n * sizeof(float);
    float *in = data_floats(n, 0, 1), *out = data_zeros(size, 1);
    bench_kernel((range){{side, side, side}, {8, 8, 4}},
                 ARGUMENTS(output(out, size), input(in, size), INT(side)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        double sum = 0.4 * in[i];
        for (size_t stride = 1; stride < n; stride *= side) {
            size_t at = i / stride % side;
            const float *line = in + i - at * stride;
            sum += 0.1 * (line[(at + 1) % side * stride] + line[(at + side - 1) % side * stride]);
        }
        expect_near(i, out[i], sum, 1e-6);
    }
}

static void convolution(void)
{
    const int width = 1201, height = 803, radius = 3, side = 2 * radius + 1, taps = side * side;
    const size_t n = width * height, size = n * sizeof(float);
    float *in = data_floats(n, 0, 1), *weights = data_floats(taps, -1, 1);
    float *out = data_zeros(size, 1);
    bench_kernel((range){{width, height}, {16, 8}},
                 ARGUMENTS(output(out, size), input(in, size), input(weights, taps * sizeof(float)),
                           INT(radius), INT(width), INT(height)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        int left = (int)(i % width) - radius, top = (int)(i / width) - radius;
        double sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum +=
                weights[tap] * in[grid_clamped(left + tap % side, top + tap / side, width, height)];
        expect_near(i, out[i], sum, 1e-5);
    }
}

static void box_blur_bytes(void)
{
    const int width = 1920, height = 1080;
    const size_t n = width * height;
    uint8_t *in = data_bytes(n), *out = data_zeros(n, 1);
    bench_kernel((range){.global = {width, height}},
                 ARGUMENTS(output(out, n), input(in, n), INT(width), INT(height)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        int sum = 0, count = 0;
        for (int tap = 0; tap < 25; tap++) {
            int x = (int)(i % width) + tap % 5 - 2, y = (int)(i / width) + tap / 5 - 2;
            bool inside = x >= 0 && x < width && y >= 0 && y < height;
            sum += inside ? in[y * width + x] : 0;
            count += inside;
        }
        expect_near(i, out[i], floor((double)sum / count), 0);
    }
}

static void matmul(void)
{
    grid_matrix_product(500, 16, 16);
}

static void matmul_rows_first(void)
{
    grid_matrix_product(350, 32, 8);
}

static void column_means(void)
{
    const size_t rows = 2000, columns = 3001;
    float *data = data_floats(rows * columns, 0, 1), *mean = data_zeros(columns, sizeof *mean);
    bench_kernel((range){{columns}, {64}},
                 ARGUMENTS(output(mean, columns * sizeof *mean),
                           input(data, rows * columns * sizeof *data), INT(rows), INT(columns)));
    for (size_t i = 0; i < columns; i = next_sample(i, columns)) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += data[row * columns + i];
        expect_near(i, mean[i], sum / rows, 1e-5);
    }
}

static void matrix_vector(void)
{
    const size_t rows = 4001, columns = 2000;
    float *a = data_floats(rows * columns, 0, 1), *x = data_floats(columns, 0, 1);
    float *y = data_zeros(rows, sizeof *y);
    bench_kernel((range){{rows}, {32}},
                 ARGUMENTS(output(y, rows * sizeof *y), input(a, rows * columns * sizeof *a),
                           input(x, columns * sizeof *x), INT(rows), INT(columns)));
    for (size_t i = 0; i < rows; i++) {
        double sum = 0;
        for (size_t k = 0; k < columns; k++)
            sum += a[i * columns + k] * x[k];
        expect_near(i, y[i], sum, 1e-5);
    }
}

static double squared_distance(const float *a, const float *b, size_t dimensions)
{
    double sum = 0;
    for (size_t d = 0; d < dimensions; d++)
        sum += (a[d] - b[d]) * (a[d] - b[d]);
    return sum;
}

static void nearest_centre(void)
{
    const size_t n = 200003, k = 32, dimensions = 8, point_size = dimensions * sizeof(float);
    float *points = data_floats(n * dimensions, 0, 1), *centres = data_floats(k * dimensions, 0, 1);
    uint32_t *nearest = data_zeros(n, sizeof *nearest);
    bench_kernel((range){{n}, {128}},
                 ARGUMENTS(output(nearest, n * sizeof *nearest), input(points, n * point_size),
                           input(centres, k * point_size), INT(n), INT(k), INT(dimensions)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        const float *point = points + i * dimensions;
        double best = INFINITY;
        for (size_t c = 0; c < k; c++)
            best = fmin(best, squared_distance(point, centres + c * dimensions, dimensions));
        expect_equal(i, nearest[i] < k, true);
        expect_near(i, squared_distance(point, centres + nearest[i] * dimensions, dimensions), best,
                    1e-6);
    }
}

const bench_case dense_cases[] = {
    {"jacobi", jacobi},
    {"heat_3d", heat_3d},
    {"convolution", convolution},
    {"box_blur_bytes", box_blur_bytes},
    {"matmul", matmul},
    {"matmul_rows_first", matmul_rows_first},
    {"column_means", column_means},
    {"matrix_vector", matrix_vector},
    {"nearest_centre", nearest_centre},
    {0},
};
