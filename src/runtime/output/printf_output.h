// Where the printf calls of one launch go: to stdout, or to the callback of cl_arm_printf.
//
// The text of one call is never split or mixed with another's, and none is dropped: a full buffer
// is delivered and used again. weft_launch.command points to the launch's printf_output.
#pragma once

#include "runtime/core/context.h"
#include "runtime/host/lock.h"

#include <stdio.h>

typedef struct printf_output {
    const context_options *destination;
    lock stream_lock;
    FILE *stream; // over `text`; opened by the first call
    char *text;
    size_t length;
} printf_output;

static inline void printf_output_open(printf_output *output, cl_context context)
{
    *output = (printf_output){.destination = &context->options};
}

// Delivers what remains. No work-item may still be running.
void printf_output_close(printf_output *output);
