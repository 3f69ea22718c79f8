// Commands that copy and fill boxes of bytes, for buffers, images and shared memory alike.
#pragma once

#include "runtime/queue/command.h"

enum {
    TRANSFER_MAX_PATTERN = 128
};

// One side of a transfer. A pitch does not matter where the region has a single row or slice.
typedef struct transfer_place {
    cl_mem memory; // to hold while the command is pending; NULL for the host's memory
    char *start;   // the first byte of the box
    size_t row_pitch, slice_pitch;
} transfer_place;

// `region` is bytes, rows and slices. Both return NULL when memory runs out.
command *transfer_copy(const command_request *request, transfer_place to, transfer_place from,
                       const size_t region[3]);
// The pattern is copied. Its size is at most TRANSFER_MAX_PATTERN and divides region[0].
command *transfer_fill(const command_request *request, transfer_place to, const void *pattern,
                       size_t pattern_bytes, const size_t region[3]);

// Copies into a new memory object before returning, with the workers' help if there is much.
void transfer_initialize(cl_context context, transfer_place to, transfer_place from,
                         const size_t region[3]);
