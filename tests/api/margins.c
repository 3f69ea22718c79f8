// One element before and after the driver's memory can be read.
#include "support/fixture.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ELEMENT_BYTES = sizeof(cl_double16),
    ROUNDS = 40, // the start of a block differs from one to the next
};

// Asks the system, since reading there would upset a sanitizer.
static void expect_margins(const char *start, size_t bytes)
{
    uintptr_t page = getpagesize();
    const char *ends[] = {start - ELEMENT_BYTES, start + bytes + ELEMENT_BYTES - 1};
    for (int i = 0; i < 2; i++) {
        unsigned char is_resident;
        assert_int_equal(mincore((void *)((uintptr_t)ends[i] & -page), 1, &is_resident), 0);
    }
}

static void try_size(size_t bytes)
{
    cl_mem buffers[ROUNDS];
    void *shared[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        buffers[i] = clCreateBuffer(fixture.context, 0, bytes, NULL, NULL);
        char *data = clEnqueueMapBuffer(fixture.queue, buffers[i], CL_TRUE, CL_MAP_READ, 0, bytes,
                                        0, NULL, NULL, NULL);
        expect_margins(data, bytes);
        assert_cl(clEnqueueUnmapMemObject(fixture.queue, buffers[i], data, 0, NULL, NULL));
    }
    for (int i = 0; i < ROUNDS; i++) {
        shared[i] = clSVMAlloc(fixture.context, CL_MEM_READ_WRITE, bytes, 0);
        expect_margins(shared[i], bytes);
    }
    for (int i = 0; i < ROUNDS; i++) {
        assert_cl(clReleaseMemObject(buffers[i]));
        clSVMFree(fixture.context, shared[i]);
    }
}

TEST(blocks_of_every_size_have_margins)
{
    // The heap then maps even small blocks by themselves, and these sizes end near a page's end.
    mallopt(M_MMAP_THRESHOLD, 0);
    mallopt(M_TOP_PAD, 0);
    for (size_t pages = 1; pages <= 1024; pages *= 2)
        for (size_t less = 0; less <= 448; less += 32)
            try_size(pages * 4096 - less);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_of_every_size_have_margins)};
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
