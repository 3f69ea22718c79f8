// Makes a kernel test each memory access first, and report a bad one instead of making it, as
// weft/faults.h describes. The tests are ordinary rare branches, so either executor runs them.
#pragma once

#include "compiler/ir/ir.h"
#include "protocol/binary.h"
#include "protocol/variant.h"

// On each call of ITEM_BARRIER: its line, as a string.
#define CHECKS_LINE_TAG "weft.line"

// Runs after flatten_mark_program and the linking of the built-ins, but before any optimisation.
void lower_checks(ir_unit *ir, const program_binary *binary, const kernel_signature *kernel,
                  const variant *facts);

// Whether nothing but reports needs the value. They name all ids, even in one-dimensional kernels.
bool checks_use_alone(LLVMValueRef value);
