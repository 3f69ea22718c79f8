// Which code a launch gets, as WEFT_LOG reports it, and that code is never used beyond its facts.
#include "support/capture.h"
#include "support/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGE = 1 << 16,
    PATIENCE = 5000
};

// Runs a launch, and returns what the log says of the variant that it made, or an empty string.
static const char *launch(cl_kernel kernel, size_t offset, size_t global, size_t local)
{
    capture_begin(STDERR_FILENO);
    cl_int error =
        clEnqueueNDRangeKernel(fixture.queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL);
    clFinish(fixture.queue);
    char *line = strstr(capture_end(), " of k: ");
    assert_cl(error);
    return line ? strtok(line + strlen(" of k: "), "\n") : "";
}

static cl_int element(cl_mem buffer, size_t index)
{
    cl_int value;
    assert_cl(clEnqueueReadBuffer(fixture.queue, buffer, CL_TRUE, index * sizeof value,
                                  sizeof value, &value, 0, NULL, NULL));
    return value;
}

static cl_kernel open_kernel(const char *source, cl_mem *out)
{
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    *out = fixture_buffer(2 * LARGE * sizeof(cl_int), NULL);
    fixture_set_buffers(kernel, 1, out);
    return kernel;
}

static void close_kernel(cl_kernel kernel, cl_mem out)
{
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(out));
}

static void set_int(cl_kernel kernel, cl_uint index, cl_int value)
{
    assert_cl(clSetKernelArg(kernel, index, sizeof value, &value));
}

static const char local_sizes[] =
    "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }";

TEST(small_launches_earn_full_code_by_use)
{
    cl_mem out;
    cl_kernel kernel = open_kernel(local_sizes, &out);
    assert_string_equal(launch(kernel, 0, 64, 8), "quick, local size open, 0 known words");
    assert_string_equal(launch(kernel, 3, 64, 16), "");
    const char *made = "";
    for (int i = 0; i < PATIENCE && !*made; i++)
        made = launch(kernel, 0, LARGE / 4, 32);
    assert_string_equal(made, "full, local size known, 0 known words");
    close_kernel(kernel, out);
}

TEST(ever_new_local_sizes_end_in_general_code)
{
    cl_mem out;
    cl_kernel kernel = open_kernel(local_sizes, &out);
    unsigned variants = 0;
    for (size_t local = 1; local <= 40; local++) {
        const char *made = launch(kernel, local % 2, LARGE / local * local, local);
        assert_true(local > 1 || strcmp(made, "full, local size known, 0 known words") == 0);
        variants += *made != '\0';
        assert_int_equal(element(out, 1000), local);
    }
    assert_in_range(variants, 2, 6);
    close_kernel(kernel, out);
}

TEST(one_variant_serves_a_kernel_that_ignores_groups)
{
    cl_mem out;
    cl_kernel kernel =
        open_kernel("kernel void k(global int *out) { out[get_global_id(0)]++; }", &out);
    assert_string_not_equal(launch(kernel, 0, LARGE, 1), "");
    assert_string_equal(launch(kernel, 0, LARGE, 256), "");
    launch(kernel, LARGE - 1, LARGE, 64);
    assert_int_equal(element(out, 0), 2);
    assert_int_equal(element(out, LARGE - 1), 3);
    assert_int_equal(element(out, 2 * LARGE - 2), 1);
    close_kernel(kernel, out);
}

TEST(a_steady_argument_is_compiled_in_until_it_changes)
{
    cl_mem out;
    cl_kernel kernel = open_kernel("kernel void k(global int *out, int divisor, int rounds) {"
                                   "  int i = get_global_id(0), sum = 0;"
                                   "  for (int r = 0; r < rounds; r++) sum += (i + r) / divisor;"
                                   "  out[i] = sum;"
                                   "}",
                                   &out);
    set_int(kernel, 1, 100);
    set_int(kernel, 2, 3);
    launch(kernel, 0, LARGE, 64);
    const char *made = "";
    for (int i = 0; i < PATIENCE && !*made; i++) {
        set_int(kernel, 2, 2 + i % 2);
        made = launch(kernel, 0, LARGE, 64);
    }
    assert_non_null(strstr(made, " 1 known words"));
    set_int(kernel, 2, 2);
    launch(kernel, 0, LARGE, 64);
    assert_int_equal(element(out, 1000), 20);
    set_int(kernel, 1, 10);
    assert_string_equal(launch(kernel, 0, LARGE, 64), "");
    assert_int_equal(element(out, 1000), 200);
    close_kernel(kernel, out);
}

TEST(overlap_is_decided_on_addresses)
{
    cl_mem out;
    cl_kernel kernel = open_kernel("kernel void k(global int *out, global int *other) {"
                                   "  int i = get_global_id(0);"
                                   "  out[i] = 1; other[i] = 2; out[i] *= 10;"
                                   "}",
                                   &out);
    cl_mem apart = fixture_buffer(LARGE * sizeof(cl_int), NULL);
    cl_buffer_region region = {0, LARGE * sizeof(cl_int)};
    cl_mem view = clCreateSubBuffer(out, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    fixture_set_buffers(kernel, 2, (cl_mem[]){out, apart});
    launch(kernel, 0, LARGE, 64);
    assert_int_equal(element(out, 7), 10);
    fixture_set_buffers(kernel, 2, (cl_mem[]){out, view});
    assert_string_not_equal(launch(kernel, 0, LARGE, 64), "");
    assert_int_equal(element(out, 7), 20);
    assert_cl(clReleaseMemObject(apart));
    assert_cl(clReleaseMemObject(view));
    close_kernel(kernel, out);
}

int main(void)
{
    setenv("WEFT_LOG", "info", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_launches_earn_full_code_by_use),
        cmocka_unit_test(ever_new_local_sizes_end_in_general_code),
        cmocka_unit_test(one_variant_serves_a_kernel_that_ignores_groups),
        cmocka_unit_test(a_steady_argument_is_compiled_in_until_it_changes),
        cmocka_unit_test(overlap_is_decided_on_addresses),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
