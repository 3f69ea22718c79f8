// CLBlast's SGEMM and SGEMV, called as its own clients call them, and OpenBLAS's as their limit.
// The libraries are loaded at run time, so that the other cases do not need them.
#include "harness/bench.h"

#include <dlfcn.h>
#include <stdlib.h>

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

static void (*native_sgemm)(int layout, int transpose_a, int transpose_b, int m, int n, int k,
                            float alpha, const float *, int, const float *, int, float beta,
                            float *, int);
static void (*native_sgemv)(int layout, int transpose_a, int m, int n, float alpha, const float *,
                            int, const float *, int, float beta, float *, int);
static float *left, *right, *result;

static void *routine(const char *file, const char *name)
{
    void *library = dlopen(file, RTLD_NOW);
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

static void run_native_gemm(void)
{
    const int n = GEMM_SIDE;
    native_sgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n, 1, left, n, right, n, 0,
                 result, n);
}

static void run_native_gemv(void)
{
    const int n = GEMV_SIDE;
    native_sgemv(ROW_MAJOR, NOT_TRANSPOSED, n, n, 1, left, n, right, 1, 0, result, 1);
}

// Measures the product of a square matrix and one with `columns` columns.
static void measure_product(void (*run)(void), size_t side, size_t columns, bool is_native)
{
    size_t count = side * columns, bytes = count * sizeof(float);
    left = data_floats(side * side, 0, 1);
    right = data_floats(count, 0, 1);
    result = data_zeros(count, sizeof *result);
    if (!is_native) {
        a = host_buffer(bench_host(), CL_MEM_READ_WRITE, side * side * sizeof *left, left);
        b = host_buffer(bench_host(), CL_MEM_READ_WRITE, bytes, right);
        product = host_buffer(bench_host(), CL_MEM_READ_WRITE, bytes, result);
    }
    bench_measure(NULL, run, 1);

    if (!is_native)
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
    sgemm = routine("libclblast.so.1", "CLBlastSgemm");
    measure_product(run_gemm, GEMM_SIDE, GEMM_SIDE, false);
}

static void gemv(void)
{
    sgemv = routine("libclblast.so.1", "CLBlastSgemv");
    measure_product(run_gemv, GEMV_SIDE, 1, false);
}

// By default its threads spin for long after a call, and would slow the next driver's round.
static void *native_routine(const char *name)
{
    setenv("OPENBLAS_THREAD_TIMEOUT", "18", true);
    return routine("libopenblas.so.0", name);
}

static void native_gemm(void)
{
    native_sgemm = native_routine("cblas_sgemm");
    measure_product(run_native_gemm, GEMM_SIDE, GEMM_SIDE, true);
}

static void native_gemv(void)
{
    native_sgemv = native_routine("cblas_sgemv");
    measure_product(run_native_gemv, GEMV_SIDE, 1, true);
}

const bench_case clblast_cases[] = {
    {"sgemm", gemm},
    {"sgemv", gemv},
    {0},
};

const bench_case openblas_cases[] = {
    {"native_sgemm", native_gemm},
    {"native_sgemv", native_gemv},
    {0},
};
