// CLBlast's SGEMM and SGEMV, called as its own clients call them. The library is loaded at run
// time, so that the other cases do not need it.
#include "harness/bench.h"

#include <dlfcn.h>

enum {
    ROW_MAJOR = 101,
    NOT_TRANSPOSED = 111,
    GEMM_SIDE = 1024,
    GEMV_SIDE = 4096,
};

// A matrix is a buffer, an offset and a pitch; a vector is a buffer, an offset and a step.
static int (*sgemm)(int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k,
                    float alpha, cl_mem, size_t, size_t, cl_mem, size_t, size_t, float beta, cl_mem,
                    size_t, size_t, const cl_command_queue *, cl_event *);
static int (*sgemv)(int layout, int transpose_a, size_t m, size_t n, float alpha, cl_mem, size_t,
                    size_t, cl_mem, size_t, size_t, float beta, cl_mem, size_t, size_t,
                    const cl_command_queue *, cl_event *);
static cl_mem a, b, product;

static void *routine(const char *name)
{
    void *library = dlopen("libclblast.so.1", RTLD_NOW);
    void *found = library ? dlsym(library, name) : NULL;
    if (!found)
        host_fail("%s", dlerror());
    return found;
}

static void run_gemm(void)
{
    const size_t n = GEMM_SIDE;
    CHECK(sgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n, 1, a, 0, n, b, 0, n, 0, product,
                0, n, &bench_host()->queue, NULL));
    CHECK(clFinish(bench_host()->queue));
}

static void run_gemv(void)
{
    const size_t n = GEMV_SIDE;
    CHECK(sgemv(ROW_MAJOR, NOT_TRANSPOSED, n, n, 1, a, 0, n, b, 0, 1, 0, product, 0, 1,
                &bench_host()->queue, NULL));
    CHECK(clFinish(bench_host()->queue));
}

// Measures the product of a square matrix and one with `columns` columns.
static void measure_product(void (*run)(void), size_t side, size_t columns)
{
    size_t count = side * columns, bytes = count * sizeof(float);
    float *left = data_floats(side * side, 0, 1), *right = data_floats(count, 0, 1);
    float *result = data_zeros(count, sizeof *result);
    a = host_buffer(bench_host(), CL_MEM_READ_WRITE, side * side * sizeof *left, left);
    b = host_buffer(bench_host(), CL_MEM_READ_WRITE, bytes, right);
    product = host_buffer(bench_host(), CL_MEM_READ_WRITE, bytes, result);
    bench_measure(NULL, run, 1);

    CHECK(clEnqueueReadBuffer(bench_host()->queue, product, CL_TRUE, 0, bytes, result, 0, NULL,
                              NULL));
    for (size_t i = 0; i < count; i = next_sample(i, count)) {
        double sum = 0;
        for (size_t k = 0; k < side; k++)
            sum += (double)left[i / columns * side + k] * right[k * columns + i % columns];
        expect_near(i, result[i], sum, 1e-4);
    }
}

static void gemm(void)
{
    sgemm = routine("CLBlastSgemm");
    measure_product(run_gemm, GEMM_SIDE, GEMM_SIDE);
}

static void gemv(void)
{
    sgemv = routine("CLBlastSgemv");
    measure_product(run_gemv, GEMV_SIDE, 1);
}

const bench_case clblast_cases[] = {
    {"sgemm", gemm},
    {"sgemv", gemv},
    {0},
};
