// A model of how a CPU runs the hottest code of a region: its ports, its registers and how far it
// looks ahead. It shows when a block of vectors is so large that it spills more than it gains.
#pragma once

#include "compiler/simd/simd.h"

typedef struct throughput {
    double cycles; // for each part of the block
    bool spills;
} throughput;

// The instructions of a loop's own blocks or, given NULL, of those outside all loops.
ir_values throughput_code(const shapes *known, const cfg_loop *loop);

// For one run through `code`, which may be those instructions in another order.
throughput throughput_of(const shapes *known, const ir_values *code, simd_layout layout);

// Cycles until an instruction's result is ready.
unsigned throughput_latency(const ir_unit *ir, LLVMValueRef instruction);
