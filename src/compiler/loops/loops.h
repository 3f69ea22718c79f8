// Runs an item's own loops in SIMD lanes, in the regions whose items run one at a time.
#pragma once

#include "compiler/group/regions.h"
#include "protocol/binary.h"

typedef struct loop_options {
    bool small_objects;   // as for shapes_analyse
    bool llvm_vectorises; // LLVM's loop vectoriser will run on the result
    const program_binary *binary;
    byte_buffer *report; // if not NULL, gets what became of each loop
} loop_options;

// Rewrites the functions of those regions that the entry point calls as they are.
void loops_vectorise(const partition *split, const loop_options *options);
