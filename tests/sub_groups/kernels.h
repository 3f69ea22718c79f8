// Runs a kernel named "test" whose only argument is an array of ints, all zero at first.
#pragma once

#include "base/numbers.h"
#include "support/fixture.h"

enum {
    MOST_RESULTS = 1 << 15
};

// The results last until the next call.
static inline const cl_int *run_in_groups(const char *source, const char *options,
                                          const size_t global[3], const size_t local[3])
{
    static cl_int results[MOST_RESULTS];
    cl_kernel kernel = fixture_kernel(source, options, "test");
    cl_mem buffer = fixture_buffer(sizeof results, NULL);
    fixture_set_buffers(kernel, 1, &buffer);
    assert_cl(clEnqueueNDRangeKernel(fixture.queue, kernel, 3, NULL, global, local, 0, NULL, NULL));
    fixture_read(buffer, sizeof results, results);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return results;
}

static inline const cl_int *run_one_group(const char *source, const char *options, size_t items)
{
    size_t size[3] = {items, 1, 1};
    return run_in_groups(source, options, size, size);
}
