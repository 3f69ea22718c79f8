// Catches what WEFT_CHECK prints.
#pragma once

#include "support/capture.h"
#include "support/fixture.h"

#include <string.h>
#include <unistd.h>

static const char *report;

// Returns whether the launches failed, and leaves their standard error in `report`.
static inline bool launch_twice(cl_kernel kernel, size_t items, size_t group)
{
    capture_begin(STDERR_FILENO);
    cl_int status[2];
    for (int i = 0; i < 2; i++) {
        cl_event done;
        assert_cl(
            clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &items, &group, 0, NULL, &done));
        assert_cl(clFinish(fixture.queue));
        status[i] = fixture_status(done);
        assert_cl(clReleaseEvent(done));
    }
    report = capture_end();
    assert_int_equal(status[0], status[1]);
    return status[0] < 0;
}
