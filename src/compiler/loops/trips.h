// The number of a loop's iterations, as code that runs before it.
#pragma once

#include "compiler/loops/control.h"

typedef struct trip_count {
    LLVMValueRef value; // of 64 bits; NULL if the number is not known by then
    LLVMValueRef holds; // if this is false, the loop's counter may wrap, and `value` means nothing
    uint64_t most;      // UINT64_MAX if there is no bound
} trip_count;

// Adds code to the preheader.
trip_count trips_build(ir_unit *ir, const loop_control *control);
