// printf in kernels, to standard output and to the callback of cl_arm_printf.
#include "base/numbers.h"
#include "support/capture.h"
#include "support/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char output[1 << 16];

// Leaves in `output` what has reached the standard output descriptor when the launch completes.
static void capture(const char *source, size_t items)
{
    cl_kernel kernel = fixture_kernel(source, "-w", "k");
    capture_begin(STDOUT_FILENO);
    fixture_run(kernel, items, 0);
    snprintf(output, sizeof output, "%s", capture_end());
    assert_cl(clReleaseKernel(kernel));
}

TEST(formats)
{
    static const struct {
        const char *arguments, *text;
        int result;
    } cases[] = {
        {"\"100%%\"", "100%", 0},
        {"\"%5d|%-5i|%+d|%05u\", -12, 34, 5, 6u", "  -12|34   |+5|00006", 0},
        {"\"%#x %X %#o %lu\", -1, 255, 8, -1L", "0xffffffff FF 010 18446744073709551615", 0},
        {"\"%hhd %hu %ld\", 200, -1, -1L << 40", "-56 65535 -1099511627776", 0},
        {"\"%.2f %e %g %a\", 1.005, 1e10f, 1e-5, 0.5f", "1.00 1.000000e+10 1e-05 0x1p-1", 0},
        {"\"%f %F\", -INFINITY, INFINITY", "-inf INF", 0},
        {"\"%c%3c %s|%.2s|%-4s|\", 'a', 'b', \"%d\", \"xyz\", \"\"", "a  b %d|xy|    |", 0},
        {"\"%*d|%.*f\", -3, 7, 1, 2.25", "7  |2.2", 0},
        {"\"%v4hhd\", (char4)(-1, 2, -3, 4)", "-1,2,-3,4", 0},
        {"\"%#v2hx %v2lu\", (ushort2)(1, 65535), (ulong2)(1, 1L << 40)",
         "0x1,0xffff 1,1099511627776", 0},
        {"\"%.1v3hlf %d %v3hhu %s\", (float3)(1, 2, 3), 4, (uchar3)(5, 6, 7), \"8\"",
         "1.0,2.0,3.0 4 5,6,7 8", 0},
        {"\"%v2hg %g\", (half2)(-1.5h, 0x1p-24h), 65504.0h", "-1.5,5.96046e-08 65504", 0},
        {"\"%v16lg\", (double16)((double8)1, (double8)2)", "1,1,1,1,1,1,1,1,2,2,2,2,2,2,2,2", 0},
        // What C leaves undefined must not harm the host.
        {"\"%s %d\", 12345, 1", "%s 1", -1},
        {"\"%d %d %s\", 1", "1 %d %s", -1},
        {"\"%n %\", 0", "%n %", -1},
        {"\"%v4hld\", 1", "%v4hld", -1},
        {"\"%99999999999d\", 1", "%99999999999d", -1},
    };
    char source[4096] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k() {";
    char expected[4096] = "";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sprintf(strchr(source, 0), "printf(\" -> %%d\\n\", printf(%s));%s\n", cases[i].arguments,
                i + 1 == COUNT_OF(cases) ? "}" : "");
        sprintf(strchr(expected, 0), "%s -> %d\n", cases[i].text, cases[i].result);
    }
    capture(source, 1);
    assert_string_equal(output, expected);
}

static const char numbered_lines[] = "kernel void k() {"
                                     "  int i = get_global_id(0);"
                                     "  if (i % 3) printf(\"%d %s %v2hld\\n\", i, \"is\", (int2)i);"
                                     "}";
enum {
    LINE_ITEMS = 2000
};

static void check_numbered_lines(void)
{
    bool seen[LINE_ITEMS] = {0};
    for (char *line = strtok(output, "\n"); line; line = strtok(NULL, "\n")) {
        long i = strtol(line, NULL, 10);
        char expected[80];
        sprintf(expected, "%ld is %ld,%ld", i, i, i);
        assert_string_equal(line, expected);
        assert_true(i >= 0 && i < LINE_ITEMS && !seen[i]);
        seen[i] = true;
    }
    for (int i = 0; i < LINE_ITEMS; i++)
        assert_int_equal(seen[i], i % 3 != 0);
}

TEST(lines_of_many_items_stay_whole)
{
    capture(numbered_lines, LINE_ITEMS);
    check_numbered_lines();
}

typedef struct deliveries {
    size_t length;
    unsigned partial, complete;
} deliveries;

static void CL_CALLBACK collect(const char *text, size_t length, size_t complete, void *user_data)
{
    deliveries *so_far = user_data;
    memcpy(output + so_far->length, text, length);
    so_far->length += length;
    output[so_far->length] = '\0';
    ++*(complete ? &so_far->complete : &so_far->partial);
}

TEST(callback_gets_everything_through_a_small_buffer)
{
    const cl_context_properties properties[] = {
        CL_PRINTF_CALLBACK_ARM, (cl_context_properties)collect, CL_PRINTF_BUFFERSIZE_ARM, 4096, 0};
    deliveries so_far = {0};
    struct fixture usual = fixture;
    cl_int error;
    fixture.context = clCreateContext(properties, 1, &fixture.device, NULL, &so_far, &error);
    assert_cl(error);
    fixture.queue = fixture_queue(0);
    cl_kernel kernel = fixture_kernel(numbered_lines, NULL, "k");
    fixture_run(kernel, LINE_ITEMS, 0);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseCommandQueue(fixture.queue));
    assert_cl(clReleaseContext(fixture.context));
    fixture = usual;

    assert_true(so_far.partial >= 2);
    assert_int_equal(so_far.complete, 1);
    check_numbered_lines();
}

typedef struct intruder {
    cl_command_queue queue;
    cl_kernel kernel;
} intruder;

static void CL_CALLBACK launch_another(const char *text, size_t length, size_t complete, void *data)
{
    (void)text, (void)length, (void)complete;
    const intruder *other = data;
    clEnqueueTask(other->queue, other->kernel, 0, NULL, NULL);
}

// A tiny launch runs inside its enqueue call, and so here in the middle of another kernel.
TEST(a_launch_from_the_callback_has_local_memory_of_its_own)
{
    const char *source = "kernel void k(global int *out, local volatile int *shared) {"
                         "  *shared = 1; printf(\"!\"); *out = *shared;"
                         "}"
                         "kernel void other(local volatile int *shared) { *shared = 2; }";
    const cl_context_properties properties[] = {CL_PRINTF_CALLBACK_ARM,
                                                (cl_context_properties)launch_another,
                                                CL_PRINTF_BUFFERSIZE_ARM, 1, 0};
    intruder other;
    struct fixture usual = fixture;
    fixture.context = clCreateContext(properties, 1, &fixture.device, NULL, &other, NULL);
    fixture.queue = fixture_queue(0);
    other = (intruder){fixture_queue(0), fixture_kernel(source, NULL, "other")};
    assert_cl(clSetKernelArg(other.kernel, 0, sizeof(int), NULL));
    fixture_run(other.kernel, 1, 1);

    int out;
    cl_kernel kernel = fixture_kernel(source, NULL, "k");
    cl_mem buffer = fixture_buffer(sizeof out, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(int), NULL));
    fixture_run(kernel, 1, 1);
    fixture_read(buffer, sizeof out, &out);
    assert_cl(clFinish(other.queue));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseKernel(other.kernel));
    assert_cl(clReleaseCommandQueue(other.queue));
    fixture_close(NULL);
    fixture = usual;
    assert_int_equal(out, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats),
        cmocka_unit_test(lines_of_many_items_stay_whole),
        cmocka_unit_test(callback_gets_everything_through_a_small_buffer),
        cmocka_unit_test(a_launch_from_the_callback_has_local_memory_of_its_own),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
