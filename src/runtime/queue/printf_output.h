// Where the printf calls of one launch go: to stdout, or to the callback of cl_arm_printf.
//
// The text of one call is never split or mixed with another's, and none is dropped: a full buffer
// is delivered and used again. weft_launch.command points to the launch's printf_output.
#pragma once

#include <pthread.h>
#include <stdio.h>

typedef void printf_callback(const char *text, size_t length, size_t complete, void *user_data);

typedef struct printf_destination {
    printf_callback *callback; // NULL for stdout
    void *user_data;
    size_t buffer_bytes;
} printf_destination;

typedef struct printf_output {
    printf_destination destination;
    pthread_mutex_t lock;
    FILE *stream; // over `text`; opened by the first call
    char *text;
    size_t length;
} printf_output;

// Allocates nothing.
void printf_output_open(printf_output *output, printf_destination destination);
// Delivers what remains. No work-item may still be running.
void printf_output_close(printf_output *output);
