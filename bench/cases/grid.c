#include "cases/grid.h"

static int clamp(int value, int count)
{
    return value < 0 ? 0 : value >= count ? count - 1 : value;
}

size_t grid_clamped(int x, int y, int width, int height)
{
    return (size_t)clamp(y, height) * width + clamp(x, width);
}

void grid_matrix_product(int n, size_t local_x, size_t local_y)
{
    size_t count = n * n, size = count * sizeof(float);
    float *a = data_floats(count, -1, 1), *b = data_floats(count, -1, 1), *c = data_zeros(size, 1);
    bench_kernel((range){{n, n}, {local_x, local_y}},
                 ARGUMENTS(output(c, size), input(a, size), input(b, size), INT(n)));
    for (size_t i = 0; i < count; i = next_sample(i, count)) {
        double sum = 0;
        for (int k = 0; k < n; k++)
            sum += (double)a[i / n * n + k] * b[k * n + i % n];
        expect_near(i, c[i], sum, 1e-4);
    }
}
