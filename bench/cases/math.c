// Kernels that spend their time in transcendental functions.
#include "harness/bench.h"

#include <math.h>

static double normal_cdf(double d)
{
    return 0.5 * erfc(-d / M_SQRT2);
}

static void black_scholes(void)
{
    const size_t n = 2000003, size = n * sizeof(float);
    const float rate = 0.02f, volatility = 0.3f;
    float *price = data_floats(n, 5, 30), *strike = data_floats(n, 1, 100);
    float *years = data_floats(n, 0.25f, 10), *call = data_zeros(size, 1);
    bench_kernel((range){{n}, {128}},
                 ARGUMENTS(output(call, size), input(price, size), input(strike, size),
                           input(years, size), FLOAT(rate), FLOAT(volatility), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        double t = years[i], spread = volatility * sqrt(t);
        double d1 = (log((double)price[i] / strike[i]) + rate * t) / spread + spread / 2;
        double paid = strike[i] * exp(-rate * t) * normal_cdf(d1 - spread);
        expect_near(i, call[i], price[i] * normal_cdf(d1) - paid, 1e-4);
    }
}

static void tone_curve(void)
{
    const size_t n = 1500000, size = n * sizeof(float);
    const float gamma = 0.45f;
    float *in = data_floats(n, 0, 4), *out = data_zeros(size, 1);
    bench_kernel((range){.global = {n}},
                 ARGUMENTS(output(out, size), input(in, size), FLOAT(gamma), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        double x = in[i];
        expect_near(i, out[i], pow(tanh(x), gamma) + 0.1 * atan2(sin(4 * x), 1 + x), 3e-6);
    }
}

static void haversine_double(void)
{
    const size_t n = 1000003, size = n * sizeof(double);
    const double from = 0.9;
    double *latitude = data_doubles(n, -1.5, 1.5), *longitude = data_doubles(n, -3, 3);
    double *kilometres = data_zeros(size, 1);
    bench_kernel((range){{n}, {64}}, ARGUMENTS(output(kilometres, size), input(latitude, size),
                                               input(longitude, size), DOUBLE(from), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n)) {
        double north = sin((latitude[i] - from) / 2), east = sin(longitude[i] / 2);
        double h = north * north + cos(latitude[i]) * cos(from) * east * east;
        expect_near(i, kilometres[i], 12742 * asin(sqrt(h)), 1e-13);
    }
}

static void softplus_double(void)
{
    const size_t n = 2000003, size = n * sizeof(double);
    double *in = data_doubles(n, -10, 10), *out = data_zeros(size, 1);
    bench_kernel((range){{n}, {256}}, ARGUMENTS(output(out, size), input(in, size), INT(n)));
    for (size_t i = 0; i < n; i = next_sample(i, n))
        expect_near(i, out[i], log1p(exp(in[i])), 1e-14);
}

const bench_case math_cases[] = {
    {"black_scholes", black_scholes},
    {"tone_curve", tone_curve},
    {"haversine_double", haversine_double},
    {"softplus_double", softplus_double},
    {0},
};
