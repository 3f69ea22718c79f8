// Kernels that read images through a sampler.
#include "cases/grid.h"

#include <math.h>

enum {
    WIDTH = 1001,
    HEIGHT = 751,
    VALUES = 4 * WIDTH * HEIGHT,
};

static const range pixels = {{WIDTH, HEIGHT}, {16, 16}};

static void image_rotate(void)
{
    const float cosine = 0.96f, sine = 0.28f;
    uint8_t *in = data_bytes(VALUES);
    float *out = data_zeros(VALUES, sizeof *out);
    bench_kernel(pixels, ARGUMENTS(output(out, VALUES * sizeof *out),
                                   input_image(in, CL_UNORM_INT8, WIDTH, HEIGHT), FLOAT(cosine),
                                   FLOAT(sine), INT(WIDTH), INT(HEIGHT)));
    for (size_t i = 0; i < VALUES; i = next_sample(i, VALUES)) {
        int x = i / 4 % WIDTH, y = i / 4 / WIDTH;
        double u = x * cosine - y * sine - 0.5, v = x * sine + y * cosine - 0.5, sum = 0;
        for (int row = floor(v); row < v + 1; row++)
            for (int column = floor(u); column < u + 1; column++)
                sum += (1 - fabs(u - column)) * (1 - fabs(v - row)) *
                       in[4 * grid_clamped(column, row, WIDTH, HEIGHT) + i % 4];
        expect_near(i, out[i], sum / 255, 0.005);
    }
}

static void image_blur(void)
{
    float *in = data_floats(VALUES, 0, 1), *out = data_zeros(VALUES, sizeof *out);
    bench_kernel(pixels,
                 ARGUMENTS(output(out, VALUES * sizeof *out),
                           input_image(in, CL_FLOAT, WIDTH, HEIGHT), INT(WIDTH), INT(HEIGHT)));
    for (size_t i = 0; i < VALUES; i = next_sample(i, VALUES)) {
        int x = i / 4 % WIDTH, y = i / 4 / WIDTH;
        double sum = 0;
        for (int tap = 0; tap < 9; tap++)
            sum += in[4 * grid_clamped(x + tap % 3 - 1, y + tap / 3 - 1, WIDTH, HEIGHT) + i % 4];
        expect_near(i, out[i], sum / 9, 1e-6);
    }
}

const bench_case image_cases[] = {
    {"image_rotate", image_rotate},
    {"image_blur", image_blur},
    {0},
};
