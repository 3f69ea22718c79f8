// The loops of tests/ir/item_loops.cl give the bits of unoptimised code, at every length.
#include "support/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ELEMENTS = 1024
};

typedef struct outcome {
    float out[ELEMENTS];
    char printed[ELEMENTS];
} outcome;

typedef struct launch {
    cl_int n, gap;
    bool in_place;
} launch;

static cl_kernel build(const char *shape, const char *more)
{
    char options[4096];
    snprintf(options, sizeof options, "-I \"%s/ir\" -D%s %s", TEST_SOURCE_DIR, shape, more);
    return fixture_kernel("#pragma OPENCL FP_CONTRACT OFF\n#include \"item_loops.cl\"", options,
                          "k");
}

static void run_and_listen(cl_kernel kernel, outcome *result)
{
    fflush(stdout);
    int heard = memfd_create("printed", 0), saved = dup(STDOUT_FILENO);
    if (heard < 0 || saved < 0)
        abort();
    dup2(heard, STDOUT_FILENO);
    fixture_run(kernel, 1, 1);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_true(pread(heard, result->printed, sizeof result->printed, 0) >= 0);
    close(heard);
}

static outcome run(cl_kernel kernel, launch with)
{
    outcome result = {0};
    for (uint32_t i = 0; i < ELEMENTS; i++)
        result.out[i] = (float)((i + 1) * 2654435761u >> 8) * 0x1p-24f;
    cl_mem out = fixture_buffer(sizeof result.out, result.out);
    cl_mem in = fixture_buffer(sizeof result.out, result.out);
    fixture_set_buffers(kernel, 2, (cl_mem[]){out, with.in_place ? out : in});
    assert_cl(clSetKernelArg(kernel, 2, sizeof with.n, &with.n));
    assert_cl(clSetKernelArg(kernel, 3, sizeof with.gap, &with.gap));
    run_and_listen(kernel, &result);
    fixture_read(out, sizeof result.out, result.out);
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseMemObject(in));
    return result;
}

static void matches_unoptimised_code(void **state)
{
    static const cl_int lengths[] = {0, 1, 7, 8, 33, 63, 64, 65, 128, 199};
    static const cl_int gaps[] = {0, 1, 17, 63, 64, 100};
    cl_kernel plain = build(*state, "-cl-opt-disable"), optimised = build(*state, "");
    bool in_place = strcmp(*state, "ALIASING") == 0;
    outcome idle = run(plain, (launch){0, 0, in_place}), expected;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        for (size_t j = 0; j < sizeof gaps / sizeof *gaps; j++) {
            launch with = {lengths[i], gaps[j], in_place};
            expected = run(plain, with);
            outcome actual = run(optimised, with);
            assert_memory_equal(&actual, &expected, sizeof expected);
        }
    }
    assert_memory_not_equal(&idle, &expected, sizeof expected);
    assert_cl(clReleaseKernel(plain));
    assert_cl(clReleaseKernel(optimised));
}

#define SHAPE(name) {#name, matches_unoptimised_code, .initial_state = #name}

int main(void)
{
    setenv("WEFT_CODE", "full", true); // such short launches would get quick code
    const struct CMUnitTest tests[] = {
        SHAPE(SUM),      SHAPE(WIDE),       SHAPE(CHUNK),   SHAPE(COLUMNS), SHAPE(STRIDE),
        SHAPE(NEST),     SHAPE(COMPACTION), SHAPE(RANDOM),  SHAPE(RECORDS), SHAPE(NEIGHBOURS),
        SHAPE(DISTANCE), SHAPE(ALIASING),   SHAPE(CARRIED), SHAPE(SEARCH),  SHAPE(ATOMICS),
        SHAPE(PRINTF),   SHAPE(TRAP),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
