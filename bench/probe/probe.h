// A library to preload into an OpenCL program. It times the program's launches and samples its
// results on any driver, and appends these lines to the file that BENCH_PROBE_REPORT names:
//
//     kernel NAME LAUNCHES FIRST_NANOSECONDS TOTAL_NANOSECONDS
//     read SIZE HEX_SAMPLE        (or "map")
//     error KERNEL STATUS         (a launch that was refused, or failed)
#pragma once

#include <CL/cl_icd.h>
#include <stdio.h>

// Calls go straight to the driver, so it does not matter how the program linked its loader.
#define DRIVER(object) (*(const cl_icd_dispatch *const *)(object))

// The report (report.c), opened on first use.
FILE *probe_report(void);

// Takes a reference to the event of a launch, and adds its time to the kernel's once it has ended.
void launches_add(cl_kernel kernel, cl_int status, cl_event event);
void launches_collect(void);

// `kind` is "read" or "map". Equal sizes at equal turns are sampled at equal places.
void samples_add(const char *kind, const void *data, size_t size);
