// A launch gives the same bits whichever code runs it, with and without relaxed math.
#include "support/child.h"
#include "support/fixture.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    ITEMS = 256,
    RESULTS = 12,
    OPTION_SETS = 5,
    WAYS = 4,
};

static const char *const option_sets[OPTION_SETS] = {
    "", "-cl-mad-enable -cl-no-signed-zeros", "-cl-finite-math-only",
    "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math"};

// Full code unrolls the loop, and then knows operands that the other ways do not.
static const char source[] =
    "kernel void k(global uint *out) {"
    "  int i = get_global_id(0);"
    "  float x = (i - 100) * 0.37f, fused = 0, across = 0, ordered = 0, divided = 0, curved = 0;"
    "  double wide = 0;"
    "  uint zeros = 0, wrapped = 0, narrow = 0, beyond = 0;"
    "  ulong long_wrapped = 0;"
    "  for (int j = 0; j < 6; j++) {"
    "    fused += x + j * 0.3f;"
    "    float product = x * (j + 0.7f);"
    "    across += product;"
    "    ordered = ordered + x + j * 1000.1f - x;"
    "    divided += x / (j + 3) + (j + 1) / (x + 0.01f);"
    "    curved += exp(j * 0.41f) * x + mix(x, 0.3f * j, 0.1f * j) + sin(j + 0.5f);"
    "    wide += x + j * 0.1;"
    "    zeros = 3 * zeros + (as_uint(fmin(j * 0.0f, x * 0.0f)) >> 31) +"
    "            (as_uint(fmax(x * 0.0f + 0.0f * -j, -0.0f * j)) >> 31);"
    "    wrapped += (uint)(x * 3e8f) ^ (uint)(-7.0f * j);"
    "    narrow += (uchar)(x * 40) + (short)(x * 4000) + convert_char(j * 90.0f);"
    "    beyond = 3 * beyond + (int)(j * 1e9f) + convert_int(x * 1e8f);"
    "    long_wrapped += (ulong)(x * 1e18f) + (ulong)(j * 5e18);"
    "  }"
    "  uint results[] = {as_uint(fused), as_uint(across), as_uint(ordered), as_uint(divided),"
    "                    as_uint(curved), as_uint2(wide).x, zeros, wrapped, narrow, beyond,"
    "                    long_wrapped >> 32, (uint)(i - 300.0f)};"
    "  for (int r = 0; r < 12; r++) out[r * 256 + i] = results[r];"
    "}";

// Shared with the children, each of which fills the row of its own way.
static cl_uint (*results)[OPTION_SETS][RESULTS][ITEMS];
static unsigned way;

static void run_all(void)
{
    assert_int_equal(fixture_open(NULL), 0);
    for (unsigned set = 0; set < OPTION_SETS; set++) {
        cl_kernel kernel = fixture_kernel(source, option_sets[set], "k");
        cl_mem out = fixture_buffer(sizeof results[way][set], NULL);
        fixture_set_buffers(kernel, 1, &out);
        fixture_run(kernel, ITEMS, 64);
        fixture_read(out, sizeof results[way][set], results[way][set]);
        assert_cl(clReleaseMemObject(out));
        assert_cl(clReleaseKernel(kernel));
    }
}

TEST(every_way_of_running_agrees)
{
    static const char *const settings[WAYS][2] = {{"WEFT_CODE", "quick"},
                                                  {"WEFT_CODE", "full"},
                                                  {"WEFT_WIDTH", "1"},
                                                  {"WEFT_EXECUTOR", "reference"}};
    results = mmap(NULL, WAYS * sizeof *results, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                   -1, 0);
    assert_ptr_not_equal(results, MAP_FAILED);
    for (way = 0; way < WAYS; way++) {
        setenv(settings[way][0], settings[way][1], true);
        child_run(run_all);
        for (unsigned set = 0; set < OPTION_SETS; set++)
            for (unsigned r = 0; r < RESULTS; r++)
                for (unsigned i = 0; i < ITEMS; i++)
                    if (results[way][set][r][i] != results[0][set][r][i])
                        fail_msg("result %u of item %u differs with %s=%s and '%s'", r, i,
                                 settings[way][0], settings[way][1], option_sets[set]);
    }
    // Negative numbers wrap round.
    assert_int_equal(results[0][0][RESULTS - 1][7], (cl_uint)-293);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_way_of_running_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
