// Sweeps every math function and compares it with long double.
//
//     test-math-accuracy scalar|vector [SAMPLES [FUNCTION]]
//
// Vector code is slow to compile, so `vector` takes the sizes and the types in turn. With SAMPLES,
// it tests every type, and either mode prints the worst errors.
#include "base/numbers.h"
#include "math/functions.h"
#include "support/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_MULTIPLE = 48, // of every vector size
    INPUT_COUNT = 4,
};

static struct {
    bool vectors, verbose;
    size_t samples;
    const char *only;
} options = {.samples = 6144};

static const char preamble[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define GLUE(a, b) a##b\n"
    "#define JOIN(a, b) GLUE(a, b)\n"
    "#define SIZED(name) JOIN(name, SIZE)\n"
    "#define REAL(integer) SIZED(JOIN(convert_, T))(integer)\n"
    "#define UNSIGNED(number) SIZED(JOIN(as_, U))(number)\n"
    "#define vload(i, array) array[i]\n"
    "#define vstore(value, i, array) array[i] = value\n"
    "#define SWEEP(name, call) kernel void sweep_##name(global T *xs, global T *ys, global T *zs,"
    "                                                   global int *ns, global T *results) {"
    "    size_t i = get_global_id(0);"
    "    SIZED(T) x = SIZED(vload)(i, xs), y = SIZED(vload)(i, ys), z = SIZED(vload)(i, zs), w;"
    "    SIZED(int) n = SIZED(vload)(i, ns), k;"
    "    SIZED(vstore)(call, i, results);"
    "}\n";

typedef struct sweep {
    const precision *type;
    sample *samples;
    void *results;
    cl_mem buffers[INPUT_COUNT + 1];
} sweep;

static sweep sweep_open(const precision *type)
{
    size_t count = options.samples, bytes = count * sizeof(double);
    sweep run = {.type = type, .samples = calloc(count, sizeof(sample)), .results = malloc(bytes)};
    samples_fill(type, run.samples, count);
    for (int input = 0; input < INPUT_COUNT; input++) {
        for (size_t i = 0; i < count; i++) {
            const sample *at = &run.samples[i];
            if (input < INPUT_COUNT - 1)
                precision_store(type, run.results, i, (long double[]){at->x, at->y, at->z}[input]);
            else
                ((int *)run.results)[i] = at->n;
        }
        run.buffers[input] = fixture_buffer(bytes, run.results);
    }
    run.buffers[INPUT_COUNT] = fixture_buffer(bytes, NULL);
    return run;
}

static void sweep_close(sweep *run)
{
    for (size_t i = 0; i < COUNT_OF(run->buffers); i++)
        assert_cl(clReleaseMemObject(run->buffers[i]));
    free(run->samples);
    free(run->results);
}

static void evaluate(sweep *run, const math_function *function, int size)
{
    static const char *const unsigned_types[] = {"ushort", "uint", "ulong"};
    char source[sizeof preamble + 256], name[64];
    snprintf(source, sizeof source,
             "#define T %s\n#define U %s\n#define SIZE %.0d\n%sSWEEP(%s, %s)", run->type->name,
             unsigned_types[run->type->id], size == 1 ? 0 : size, preamble, function->name,
             function->call);
    snprintf(name, sizeof name, "sweep_%s", function->name);
    // Pointers are private in OpenCL C 1.2, and generic in 3.0.
    const char *flags = size % 8 ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                 : "-cl-fp32-correctly-rounded-divide-sqrt -cl-std=CL3.0";
    cl_kernel kernel = fixture_kernel(source, flags, name);
    fixture_set_buffers(kernel, COUNT_OF(run->buffers), run->buffers);
    fixture_run(kernel, options.samples / size, 0);
    fixture_read(run->buffers[INPUT_COUNT], options.samples * run->type->bytes, run->results);
    assert_cl(clReleaseKernel(kernel));
}

static bool is_accurate(sweep *run, const math_function *function, int size)
{
    evaluate(run, function, size);
    double worst = 0;
    size_t where = 0;
    for (size_t i = 0; i < options.samples; i++) {
        long double result = precision_load(run->type, run->results, i);
        double error = math_function_error(function, run->type, &run->samples[i], result);
        if (error > worst)
            worst = error, where = i;
    }

    bool accurate = worst <= function->bounds[run->type->id];
    const sample *at = &run->samples[where];
    if (options.verbose || !accurate)
        print_message("%-4s %-16s %s%.0d: %.2f ulp at x=%a y=%a z=%a n=%d, giving %a\n",
                      accurate ? "ok" : "FAIL", function->name, run->type->name,
                      size == 1 ? 0 : size, worst, (double)at->x, (double)at->y, (double)at->z,
                      at->n, (double)precision_load(run->type, run->results, where));
    return accurate;
}

static void check_every_function(const precision *type)
{
    static const int sizes[] = {2, 3, 4, 8, 16};
    sweep run = sweep_open(type);
    int failures = 0;
    for (size_t i = 0; i < math_function_count; i++) {
        const math_function *function = &math_functions[i];
        int size = options.vectors ? sizes[i % COUNT_OF(sizes)] : 1;
        bool its_turn = !options.vectors || options.verbose || i % PRECISION_COUNT == type->id;
        bool chosen = options.only ? strcmp(options.only, function->name) == 0 : its_turn;
        if (chosen && !isnan(function->bounds[type->id]))
            failures += !is_accurate(&run, function, size);
    }
    sweep_close(&run);
    assert_int_equal(failures, 0);
}

TEST(half_is_within_bounds)
{
    check_every_function(&precisions[HALF]);
}

TEST(float_is_within_bounds)
{
    check_every_function(&precisions[FLOAT]);
}

TEST(double_is_within_bounds)
{
    check_every_function(&precisions[DOUBLE]);
}

// In a vector of two, each argument shares its register with other neighbours than as a scalar.
TEST(huge_angles_do_not_depend_on_their_neighbours)
{
    const math_function *sine = math_functions;
    while (strcmp(sine->name, "sin") != 0)
        sine++;
    for (precision_id id = FLOAT; id <= DOUBLE; id++) {
        sweep first = sweep_open(&precisions[id]), second = sweep_open(&precisions[id]);
        evaluate(&first, sine, 1);
        evaluate(&second, sine, 2);
        for (size_t i = 0; i < options.samples; i++)
            assert_false(islessgreater(precision_load(first.type, first.results, i),
                                       precision_load(second.type, second.results, i)));
        sweep_close(&first);
        sweep_close(&second);
    }
}

// Tighter than OpenCL asks. PyOpenCL's tests allow one ulp of difference from NumPy here.
TEST(steep_arctangents_lose_nothing_to_the_rounding_of_pi)
{
    float values[1024];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = 2 + i / 64.0f;
    cl_kernel kernel = fixture_kernel(
        "kernel void test(global float *p) { p[get_global_id(0)] = atan(p[get_global_id(0)]); }",
        NULL, "test");
    cl_mem data = fixture_buffer(sizeof values, values);
    fixture_set_buffers(kernel, 1, &data);
    fixture_run(kernel, COUNT_OF(values), 0);
    fixture_read(data, sizeof values, values);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_true(fabs(values[i] - atan(2 + i / 64.0)) <= 0x1p-23);
    assert_cl(clReleaseMemObject(data));
    assert_cl(clReleaseKernel(kernel));
}

TEST(relaxed_forms_are_within_their_bounds)
{
    cl_kernel kernel = fixture_kernel(
        "kernel void relaxed(global float8 *data) {"
        "    float x = data[get_global_id(0)].s0, y = data[get_global_id(0)].s1;"
        "    data[get_global_id(0)] = (float8)(sin(x), cos(x), tan(x), powr(fabs(x), y),"
        "                                      pow((float4)x, (float4)(y, y + 1, 0, 11)));"
        "}",
        "-cl-fast-relaxed-math", "relaxed");
    const float arguments[][8] = {{-3.1f, 3}, {-0.7f, -4}, {0.01f, 2.5f}, {2.9f, -1.25f}};
    float results[COUNT_OF(arguments)][8];
    cl_mem data = fixture_buffer(sizeof arguments, arguments);
    fixture_set_buffers(kernel, 1, &data);
    fixture_run(kernel, COUNT_OF(arguments), 0);
    fixture_read(data, sizeof results, results);
    for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        double x = arguments[i][0], y = arguments[i][1];
        double exact[] = {sin(x),    cos(x),        tan(x), pow(fabs(x), y),
                          pow(x, y), pow(x, y + 1), 1,      pow(x, 11)};
        for (size_t j = 0; j < COUNT_OF(exact); j++)
            assert_true(fabs(results[i][j] - exact[j]) <= 0x1p-11 * fabs(exact[j]));
    }
    assert_cl(clReleaseMemObject(data));
    assert_cl(clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
    options.vectors = argc > 1 && strcmp(argv[1], "vector") == 0;
    options.verbose = argc > 2;
    if (argc > 2)
        options.samples = round_up(strtoull(argv[2], NULL, 10), SAMPLE_MULTIPLE);
    options.only = argc > 3 ? argv[3] : NULL;

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_is_within_bounds),
        cmocka_unit_test(float_is_within_bounds),
        cmocka_unit_test(double_is_within_bounds),
        cmocka_unit_test(huge_angles_do_not_depend_on_their_neighbours),
        cmocka_unit_test(steep_arctangents_lose_nothing_to_the_rounding_of_pi),
        cmocka_unit_test(relaxed_forms_are_within_their_bounds),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
