// The bad accesses and divergent barriers of one launch of checked code, and their text.
//
// The code reports them through the imports of weft/faults.h, from any thread. weft_launch.faults
// points to the launch's fault_list.
#pragma once

#include "base/finding_kinds.h"
#include "runtime/core/ndrange.h"
#include "runtime/host/lock.h"
#include "weft/faults.h"

// All zero is empty.
typedef struct fault_list {
    lock guard;
    bool any;
    uint16_t count;
    finding_kinds silenced;
    struct launch_fault *faults;
} fault_list;

// Prints the faults that this process has not yet printed for the kernel, and frees the list.
// No work-item may still be running.
void faults_close(fault_list *list, const ndrange *range, const char *kernel);
