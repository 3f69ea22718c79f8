// The kernels that a launch enqueues, and those that they enqueue: its family.
//
// Children run inside the command of the host's launch, after its own items and one at a time, each
// on all workers. So the command ends only when the whole family has, and a family's events mean
// nothing outside it. include/weft/enqueue.h has the kernels' side.
#pragma once

#include "runtime/core/unit.h"
#include "runtime/queue/command.h"
#include "weft/enqueue.h"

struct weft_parent {
    struct family *family;
    struct child *child; // that is running; NULL in the host's launch
};

// All zero but for the first two fields is a family without children.
typedef struct family {
    command *root;
    unit *executable;
    lock members_lock; // guards the rest
    struct child *members;
    struct child *first_ready, *last_ready;
    size_t bytes;
    cl_int status; // of the first child that failed
} family;

// Runs the children, unless `status`, which is that of the root's own items, is a failure. Frees
// them, and returns the status of the whole family.
cl_int children_run(family *self, cl_int status);
