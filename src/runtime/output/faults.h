// The faults that checked code finds in one launch, and their text.
//
// The code reports them through the imports of weft/faults.h, from any thread.
#pragma once

#include "runtime/core/ndrange.h"
#include "runtime/output/objects.h"

typedef struct fault_list {
    object_table objects;
    lock guard; // of the rest
    bool any;
    unsigned count;
    struct launch_fault *faults;
} fault_list;

// Points `launch` to the list, just before it runs. `memory` has the memory objects among its
// arguments, in their order. Returns false when memory runs out.
bool faults_open(fault_list *list, weft_launch *launch, const kernel_signature *kernel,
                 shared_memory *heap, object *const *memory, unsigned memory_count);

// Reports the faults and frees the list. No work-item may still be running. Returns whether the
// launch must fail.
bool faults_close(fault_list *list, const ndrange *range);
