// Narrow stores at a stride of one whole vector must leave the bytes between them alone.
#include "support/fixture.h"

#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 64,
    STRIDE = 4,
    UNTOUCHED = 0x55,
};

static const char source[] = "kernel void low_bytes(global uchar *out)\n"
                             "{\n"
                             "    uint id = get_global_id(0), hash = id * id * 2654435761u;\n"
                             "    out[4 * id] = hash ^ hash >> 13;\n"
                             "}\n";

TEST(truncated_stores_write_one_element)
{
    uint8_t bytes[ITEMS * STRIDE];
    memset(bytes, UNTOUCHED, sizeof bytes);
    cl_kernel kernel = fixture_kernel(source, NULL, "low_bytes");
    cl_mem buffer = fixture_buffer(sizeof bytes, bytes);
    fixture_set_buffers(kernel, 1, &buffer);
    fixture_run(kernel, ITEMS, ITEMS);
    fixture_read(buffer, sizeof bytes, bytes);
    for (uint32_t i = 0; i < sizeof bytes; i++) {
        uint32_t hash = (i / STRIDE) * (i / STRIDE) * 2654435761u;
        assert_int_equal(bytes[i], i % STRIDE ? UNTOUCHED : (uint8_t)(hash ^ hash >> 13));
    }
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

int main(void)
{
    setenv("WEFT_WIDTH", "4", true);
    const struct CMUnitTest tests[] = {cmocka_unit_test(truncated_stores_write_one_element)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
