// Works round a fault in LLVM 22's x86 code generator. It turns a masked store of one lane into a
// scalar store, but if the stored vector was truncated it writes the lane at its earlier, wider
// size, over the bytes that follow. tests/miscompiles/lone_lanes.c shows it.
#pragma once

#include "compiler/ir/ir.h"

// Makes scalar stores of the masked ones that may have a register with a single active lane. Must
// come after the last optimisation, which can make a mask constant.
void lone_lanes_store_as_scalars(ir_unit *ir);
