// Catches what WEFT_CHECK prints.
#pragma once

#include "support/fixture.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char report[4096];

// Returns whether the launches failed, and leaves their standard error in `report`.
static inline bool launch_twice(cl_kernel kernel, size_t items, size_t group)
{
    int file = memfd_create("stderr", 0), saved = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    cl_int status[2];
    for (int i = 0; i < 2; i++) {
        cl_event done;
        assert_cl(
            clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &items, &group, 0, NULL, &done));
        assert_cl(clFinish(fixture.queue));
        status[i] = fixture_status(done);
        assert_cl(clReleaseEvent(done));
    }
    dup2(saved, STDERR_FILENO);
    memset(report, 0, sizeof report);
    assert_true(pread(file, report, sizeof report - 1, 0) >= 0);
    close(file);
    close(saved);
    assert_int_equal(status[0], status[1]);
    return status[0] < 0;
}
