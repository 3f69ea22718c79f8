// Where the records of memory objects live.
//
// A record is reused but never freed. Programs pass numbers, host pointers and released buffers to
// clSetKernelArg, and launch kernels whose buffers are gone; this makes those safe to recognise.
#pragma once

#include "runtime/core/memory.h"

// The record is for the caller to fill in. Returns NULL when memory runs out.
cl_mem memory_record_take(void);
void memory_record_return(cl_mem record);

// Whether `pointer`, which may be anything, is a record, in use or not.
bool memory_record_exists(const void *pointer);
